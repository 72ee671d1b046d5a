// Aligns one perception with another, without a map.
#pragma once

#include "core/base/gaussian.h"
#include "core/model/scan_preprocessing.h"

constexpr size_t MAX_SURFACE_POINTS = 384;

// Points on surfaces. A point that is not on a straight surface has the normal (0, 0).
typedef struct {
    float x[MAX_SURFACE_POINTS], y[MAX_SURFACE_POINTS];
    Point normals[MAX_SURFACE_POINTS];
    size_t count;
} SurfacePoints;

// Writes an evenly spaced subset of the endpoints of `rays`.
void extract_surface_points(const Rays *rays, SurfacePoints *points);

// Adds `points`, transformed by `pose`, to `reference`. If it is full, its oldest points go.
void surface_points_add(SurfacePoints *reference, const SurfacePoints *points, Pose pose);

// Point-to-line ICP. Returns the posterior of the pose that moves `source` onto `reference`, given
// `prior`. Directions that the surfaces do not constrain keep the prior's mean and variance.
Gaussian match_surface_points(const SurfacePoints *source, const SurfacePoints *reference,
                              const Gaussian *prior);
