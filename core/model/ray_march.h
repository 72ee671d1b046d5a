// Finds the beams that pass through a mapped wall, by sphere tracing on the distance field.
#pragma once

#include "core/map/distance_field.h"
#include "core/model/ray.h"

constexpr size_t RAY_MARCH_BATCH_SIZE = 64; // one bit each

// Lengths are in cells.
typedef struct {
    const DistanceField *distance_field;
    float lateral_tolerance; // how far to the side a beam may pass an obstacle
    float angular_tolerance; // and how much farther per cell of range
    float start_margin;      // the first part of a beam, in which walls are ignored
    float end_margin;        // the last part, in which a wall is what the beam hit
    float wall_end_margin;   // the same, for a beam that ends in a wall
} RayMarch;

// `angular_tolerance` is the uncertainty of the heading, in radians.
RayMarch ray_march_make(const DistanceField *field, double angular_tolerance);

// Returns a bit for each of up to RAY_MARCH_BATCH_SIZE rays that a wall obstructs, and writes where
// to `crossings`. Grazing a wall, clipping a corner and passing a table leg do not count. `pose`
// and `crossings` are in the distance field's local coordinates.
uint64_t ray_march_find_crossings(const RayMarch *march, Pose pose, const Ray *rays, size_t count,
                                  Point *crossings);
