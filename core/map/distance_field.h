// The Euclidean distance from each cell of a grid to the nearest wall.
//
// It covers the grid's known cells and a margin, so unknown space around a map costs nothing. Its
// local coordinates are in cells, with cell (i, j) centred on the point (i, j). Beyond the margin,
// the distances of the border apply.
#pragma once

#include "core/base/context.h"
#include "core/base/vector_math.h"
#include "core/map/grid.h"

#include <stddef.h>

constexpr int DISTANCE_STEPS_PER_CELL = 64; // distances are stored in this fraction of a cell
constexpr int DISTANCE_MARGIN_LEAVES = 66;  // in leaves

typedef struct DistanceField {
    Grid grid; // borrowed
    int width, height;
    int left, bottom; // the grid cell that is cell (0, 0) here
    int leaf;         // side of the search's smallest box, in cells: about 5 cm
    Pose frame;       // of the point (0, 0), in the map frame
    Point axis;       // the direction of `frame`
    double cells_per_metre;
    uint16_t *distances;
    double near_wall_fraction; // of the free cells: where an endpoint would be a hit by chance
} DistanceField;

// `grid` must have a free cell, and outlive `distance_field`.
Status distance_field_init(const Context *context, DistanceField *distance_field, const Grid *grid);
void distance_field_free(DistanceField *distance_field);

// From the map frame to local coordinates.
static inline Pose distance_field_to_local(const DistanceField *distance_field, Pose pose) {
    const Point offset = {pose.x - distance_field->frame.x, pose.y - distance_field->frame.y};
    const Point at = rotate_point(offset, (Point){distance_field->axis.x, -distance_field->axis.y});
    return (Pose){at.x * distance_field->cells_per_metre, at.y * distance_field->cells_per_metre,
                  pose.theta - distance_field->frame.theta};
}

// From local coordinates to the map frame.
static inline Pose distance_field_to_map(const DistanceField *distance_field, Pose pose) {
    const double resolution = distance_field->grid.resolution;
    const Point at =
        rotate_point((Point){pose.x * resolution, pose.y * resolution}, distance_field->axis);
    return (Pose){distance_field->frame.x + at.x, distance_field->frame.y + at.y,
                  angle_wrap(pose.theta + distance_field->frame.theta)};
}

static inline Cell distance_field_get_cell(const DistanceField *distance_field, Point at) {
    const Grid *grid = &distance_field->grid;
    const double x = at.x + distance_field->left + 0.5;
    const double y = at.y + distance_field->bottom + 0.5;
    if (!(x >= 0 && y >= 0 && x < grid->width && y < grid->height))
        return RELOCD_CELL_UNKNOWN;
    return (Cell)grid->cells[(size_t)y * (size_t)grid->width + (size_t)x];
}

typedef struct {
    double distance; // in cells
    Point gradient;
} DistanceSample;

// Interpolates bilinearly between the four nearest cells.
DistanceSample distance_field_sample(const DistanceField *distance_field, Point at);

// Returns the distance in metres from `point`, in the map frame, to the nearest wall.
static inline double distance_field_get_metres(const DistanceField *distance_field, Point point) {
    const Pose local = distance_field_to_local(distance_field, (Pose){point.x, point.y, 0});
    return distance_field_sample(distance_field, (Point){local.x, local.y}).distance *
           distance_field->grid.resolution;
}
