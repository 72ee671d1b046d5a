// Building covariances, and fitting a Gaussian to weighted poses.
#pragma once

#include "core/base/gaussian.h"

// Adds weight * offset * offset'.
static inline void covariance_add(Covariance *covariance, double weight, Pose offset) {
    const double components[3] = {offset.x, offset.y, offset.theta};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            covariance->at[row][column] += weight * (components[row] * components[column]);
}

// Like gaussian_init, but adds a tiny variance, so that a semidefinite covariance is accepted.
static inline bool gaussian_init_semidefinite(Gaussian *gaussian, Pose mean,
                                              const Covariance *covariance) {
    Covariance padded = *covariance;
    for (int axis = 0; axis < 3; axis++)
        padded.at[axis][axis] += 1e-9 * padded.at[axis][axis] + 1e-40;
    return gaussian_init(gaussian, mean, &padded);
}

// A weighted mean of poses, summed as offsets from a nearby `origin` so that headings may wrap.
typedef struct {
    Pose origin;
    double weight;
    Pose sum;
} PoseMean;

static inline void pose_mean_add(PoseMean *mean, double weight, Pose offset) {
    mean->weight += weight;
    mean->sum = (Pose){mean->sum.x + weight * offset.x, mean->sum.y + weight * offset.y,
                       mean->sum.theta + weight * offset.theta};
}

// The weight must be above zero.
static inline Pose pose_mean(const PoseMean *mean) {
    return (Pose){mean->origin.x + mean->sum.x / mean->weight,
                  mean->origin.y + mean->sum.y / mean->weight,
                  angle_wrap(mean->origin.theta + mean->sum.theta / mean->weight)};
}
