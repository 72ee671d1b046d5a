// A normal distribution over poses, with the heading wrapped.
#pragma once

#include "core/base/pose.h"
#include "core/base/random.h"

typedef struct {
    Pose mean;
    double root[3][3]; // lower triangular; root * root' is the covariance
} Gaussian;

// False unless the covariance is positive definite. Only its lower triangle is read.
bool gaussian_init(Gaussian *gaussian, Pose mean, const Covariance *covariance);

// Standard deviations from the mean (Mahalanobis), taking the shorter way round in heading.
double gaussian_distance(const Gaussian *gaussian, Pose pose);

// No pose within `half` of `centre`, along each axis, is fewer standard deviations from the mean.
double gaussian_min_distance(const Gaussian *gaussian, Pose centre, Pose half);

// The log density at the mean. At distance d it is less by d^2 / 2.
double gaussian_log_peak(const Gaussian *gaussian);

// A draw from the Gaussian less its mean, with the heading not wrapped. `normals` are three
// standard normal draws.
static inline Pose gaussian_step(const Gaussian *gaussian, Pose normals) {
    const double (*root)[3] = gaussian->root;
    return (Pose){root[0][0] * normals.x, root[1][0] * normals.x + root[1][1] * normals.y,
                  root[2][0] * normals.x + root[2][1] * normals.y + root[2][2] * normals.theta};
}

static inline Pose gaussian_whiten_offset(const Gaussian *gaussian, Pose offset) {
    const double (*root)[3] = gaussian->root;
    const double a = offset.x / root[0][0];
    const double b = (offset.y - root[1][0] * a) / root[1][1];
    return (Pose){a, b, (offset.theta - root[2][0] * a - root[2][1] * b) / root[2][2]};
}

static inline Pose draw_standard_normals(Random *random) {
    const double first = random_normal(random);
    const double second = random_normal(random);
    return (Pose){first, second, random_normal(random)};
}

// Multiplies the standard deviations by `factor`.
static inline Gaussian gaussian_scale(Gaussian gaussian, double factor) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column <= row; column++)
            gaussian.root[row][column] *= factor;
    return gaussian;
}

// The inverse of gaussian_step: returns the standard normal draws that lead to `pose`.
static inline Pose gaussian_whiten(const Gaussian *gaussian, Pose pose) {
    return gaussian_whiten_offset(gaussian, pose_offset(gaussian->mean, pose));
}

Covariance gaussian_get_covariance(const Gaussian *gaussian);

Pose gaussian_draw(const Gaussian *gaussian, Random *random);

// The inverse of its covariance.
Covariance gaussian_information(const Gaussian *gaussian);

// Of a symmetric matrix. Not finite if it is singular.
Covariance covariance_inverse(const Covariance *matrix);
