// Points and poses in the plane: metres and radians, right-handed, x forward.
#pragma once

#include "core/relocd.h"

#include <math.h>

constexpr double PI = 3.14159265358979323846;
constexpr double TAU = 2 * PI;

typedef relocd_point Point;
typedef relocd_pose Pose;
typedef relocd_covariance Covariance;
typedef relocd_interval Interval;
typedef relocd_bounds Bounds;

static inline double square(double value) {
    return value * value;
}

// Unlike fmin and fmax, these compile to one instruction. Neither argument may be NaN.
static inline double min_double(double a, double b) {
    return a < b ? a : b;
}

static inline double max_double(double a, double b) {
    return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline double clamp(double value, double low, double high) {
    return min_double(max_double(value, low), high);
}

static inline double interval_length(Interval interval) {
    return interval.high - interval.low;
}

static inline double interval_middle(Interval interval) {
    return (interval.low + interval.high) / 2;
}

// Its length is negative if the two do not meet.
static inline Interval interval_overlap(Interval a, Interval b) {
    return (Interval){max_double(a.low, b.low), min_double(a.high, b.high)};
}

static inline Interval interval_expand(Interval interval, double margin) {
    return (Interval){interval.low - margin, interval.high + margin};
}

static inline Bounds bounds_empty(void) {
    return (Bounds){{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
}

static inline void bounds_include(Bounds *bounds, Point point) {
    bounds->x = (Interval){min_double(bounds->x.low, point.x), max_double(bounds->x.high, point.x)};
    bounds->y = (Interval){min_double(bounds->y.low, point.y), max_double(bounds->y.high, point.y)};
}

// The same direction, in [-pi, pi].
static inline double angle_wrap(double angle) {
    const double wrapped = fabs(angle) <= PI ? angle : angle - copysign(TAU, angle);
    return fabs(wrapped) <= PI ? wrapped : remainder(angle, TAU);
}

static inline double squared_norm(Pose v) {
    return square(v.x) + square(v.y) + square(v.theta);
}

// Returns `to` minus `from` along the map's axes, with the heading wrapped.
static inline Pose pose_offset(Pose from, Pose to) {
    return (Pose){to.x - from.x, to.y - from.y, angle_wrap(to.theta - from.theta)};
}

// Transforms `point` from the frame `pose` to the frame that `pose` is given in.
static inline Point pose_apply(Pose pose, Point point) {
    const double c = cos(pose.theta);
    const double s = sin(pose.theta);
    return (Point){pose.x + c * point.x - s * point.y, pose.y + s * point.x + c * point.y};
}

// Returns the pose reached from `pose` by `delta`, which is in the frame `pose`.
static inline Pose pose_compose(Pose pose, Pose delta) {
    const Point at = pose_apply(pose, (Point){delta.x, delta.y});
    return (Pose){at.x, at.y, angle_wrap(pose.theta + delta.theta)};
}

// Returns `to` in the frame `from`: the inverse of pose_compose.
static inline Pose pose_between(Pose from, Pose to) {
    const Point at = pose_apply((Pose){0, 0, -from.theta}, (Point){to.x - from.x, to.y - from.y});
    return (Pose){at.x, at.y, angle_wrap(to.theta - from.theta)};
}
