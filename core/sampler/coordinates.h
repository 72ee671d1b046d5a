// The three coordinates that Gibbs samplers change in turn. Each is an offset from the centre of a
// density's root, along one of its sides.
#pragma once

#include "core/base/density.h"

enum { ALONG_X, ALONG_Y, ALONG_THETA, COORDINATES };

static inline double get_pose_component(Pose pose, int coordinate) {
    return coordinate == ALONG_X ? pose.x : coordinate == ALONG_Y ? pose.y : pose.theta;
}

// Offsets run from minus this to plus this.
static inline double get_coordinate_limit(const Density *density, int coordinate) {
    return get_pose_component(density->root.half, coordinate);
}

static inline Point get_coordinate_direction(const Density *density, int coordinate) {
    return coordinate == ALONG_X ? density->axis : (Point){-density->axis.y, density->axis.x};
}

static inline double get_coordinate(const Density *density, Pose pose, int coordinate) {
    const Pose centre = density->root.centre;
    if (coordinate == ALONG_THETA)
        return angle_wrap_branchless(pose.theta - centre.theta);
    const Point along = get_coordinate_direction(density, coordinate);
    return (pose.x - centre.x) * along.x + (pose.y - centre.y) * along.y;
}

// `pose`, with one coordinate changed to `offset`.
static inline Pose set_coordinate(const Density *density, Pose pose, int coordinate,
                                  double offset) {
    if (coordinate == ALONG_THETA)
        return (Pose){pose.x, pose.y, angle_wrap_branchless(density->root.centre.theta + offset)};
    const Point along = get_coordinate_direction(density, coordinate);
    const double shift = offset - get_coordinate(density, pose, coordinate);
    return (Pose){pose.x + shift * along.x, pose.y + shift * along.y, pose.theta};
}
