// Arithmetic without branches or library calls, so that loops over it become vector code and give
// the same bits on every instruction set.
#pragma once

#include "core/base/pose.h"

// The number of poses or boxes that a kernel processes at a time.
constexpr int BATCH_SIZE = 64;

static inline float min_float(float a, float b) {
    return a < b ? a : b;
}

static inline float max_float(float a, float b) {
    return a > b ? a : b;
}

// Rounds to the nearest integer, for magnitudes below 2^51.
static inline double round_nearest(double value) {
    return (value + 0x1.8p52) - 0x1.8p52;
}

// Likewise, below 2^22.
static inline float round_nearest_float(float value) {
    return (value + 0x1.8p23F) - 0x1.8p23F;
}

// For an angle of a few turns at most. Unlike angle_wrap, it has no branch to mispredict.
static inline double angle_wrap_branchless(double angle) {
    return angle - TAU * round_nearest(angle * (1 / TAU));
}

// Returns the unit vector at `angle`, accurate to 1e-15 for angles of a few turns.
static inline Point compute_direction(double angle) {
    // Taylor series converge fast on a quarter of the angle, which is then doubled twice.
    const double a = angle_wrap_branchless(angle) * 0.25;
    const double q = a * a;
    const double tail =
        1.0 / 362880 + q * (-1.0 / 39916800 + q * (1.0 / 6227020800 + q * (-1.0 / 1307674368000)));
    const double s = a + a * q * (-1.0 / 6 + q * (1.0 / 120 + q * (-1.0 / 5040 + q * tail)));
    const double half_sine = 2 * s * sqrt(1 - s * s);
    const double half_cosine = 1 - 2 * s * s;
    return (Point){1 - 2 * half_sine * half_sine, 2 * half_sine * half_cosine};
}

// Rotates `point` about the origin by the angle of the unit vector `direction`.
static inline Point rotate_point(Point point, Point direction) {
    return (Point){direction.x * point.x - direction.y * point.y,
                   direction.y * point.x + direction.x * point.y};
}
