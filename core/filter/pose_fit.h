// The Laplace approximation of a Gaussian prediction times a likelihood.
#pragma once

#include "core/base/context.h"
#include "core/base/gaussian.h"
#include "core/model/likelihood.h"

constexpr size_t MAX_SEED_COUNT = (size_t)4 * BATCH_SIZE;

typedef struct {
    Gaussian prior, posterior;
    Point unobserved; // (0, 0), or the unit vector along a featureless aisle
    // Relative to the off-map likelihood: at the posterior's mean, and averaged over the prior.
    double log_likelihood, log_evidence;
} PoseFit;

typedef struct {
    size_t count;        // from 2 to MAX_SEED_COUNT
    Pose correction;     // of one seed, in the frame of the prior's mean
    double min_distance; // from that mean, in metres
} SeedConfig;

// Returns the most probable of the prior's mean, the corrected mean, and a fixed pattern of draws
// from the prior. For a narrow prior, it returns the corrected mean.
Pose find_best_seed(const Context *context, const Likelihood *likelihood, const Gaussian *prior,
                    SeedConfig config);

// Returns the unit vector, in the robot frame, that most surfaces run along, or else (0, 0).
Point find_wall_direction(const Rays *rays);

// Runs Gauss-Newton from `seed`, with up to `measurement_count` measurements per factor.
// `wall_direction` is that of the perception.
PoseFit fit_pose(Likelihood *likelihood, Point wall_direction, const Gaussian *prior, Pose seed,
                 size_t measurement_count);
