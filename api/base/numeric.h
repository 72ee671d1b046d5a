// Constants and arithmetic on the library's geometry types.
#pragma once

#include "core/relocd.h"

#include <math.h>
#include <sys/param.h>

constexpr double PI = M_PI;
constexpr double TAU = 2 * PI;

static inline double square(double value) {
    return value * value;
}

// No argument may be NAN.
static inline double clamp(double value, double low, double high) {
    const double raised = MAX(value, low);
    return MIN(raised, high);
}

static inline double get_interval_length(relocd_interval interval) {
    return interval.high - interval.low;
}

// Enlarges `bounds` to contain `point`.
static inline void expand_bounds(relocd_bounds *bounds, relocd_point point) {
    bounds->x = (relocd_interval){MIN(bounds->x.low, point.x), MAX(bounds->x.high, point.x)};
    bounds->y = (relocd_interval){MIN(bounds->y.low, point.y), MAX(bounds->y.high, point.y)};
}

// Converts `point` from the coordinates of `frame` to those in which `frame` is given.
static inline relocd_point transform_point(relocd_pose frame, relocd_point point) {
    const relocd_pose pose = relocd_compose_poses(frame, (relocd_pose){point.x, point.y, 0});
    return (relocd_point){pose.x, pose.y};
}
