// A measurement as a ray in the robot frame.
#pragma once

#include "core/base/pose.h"

typedef struct {
    Point origin, direction, end;
    double range;
    double extra_sigma; // from the uncertainty of its origin, in metres
    double weight;      // in the log-likelihood, of an endpoint in a chain
    size_t index;       // among the perception's measurements
    size_t scan_index;
    bool starts_segment; // it follows a range discontinuity, or is a scan's first return
    bool is_foreground;  // it ends on a small segment in front of its neighbours
    bool is_irregular;   // it is on no straight run of returns: clutter, foliage or a thin object
} Ray;

// Returns the distance from the robot to the endpoint.
static inline double ray_get_distance(const Ray *ray) {
    return sqrt(square(ray->end.x) + square(ray->end.y));
}

// Returns whether the endpoint is on something that a map is less likely to have than a wall.
static inline bool ray_is_on_object(const Ray *ray) {
    return ray->is_foreground || ray->is_irregular;
}

typedef struct {
    Ray *items; // the caller frees them, also after a failure
    size_t count;
} Rays;
