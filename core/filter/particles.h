// A set of weighted poses. Weights are kept as logarithms, and need not sum to one.
#pragma once

#include "core/base/context.h"
#include "core/base/gaussian.h"
#include "core/estimate/hypothesis.h"
#include "core/model/region.h"

// Owns both arrays. A zeroed set is empty; any other needs a weight above zero.
typedef struct {
    Pose *poses;
    double *log_weights; // finite or -INFINITY
    size_t count;
} Particles;

// Makes room for `count` > 0 particles of equal weight. The caller writes the poses.
Status particles_init(const Context *context, Particles *particles, size_t count);
void particles_free(Particles *particles);

// Copies `count` > 0 poses, with equal weights.
Status particles_from_poses(const Context *context, Particles *particles, const Pose *poses,
                            size_t count);

// False if one is NAN or +INFINITY, or all are -INFINITY.
bool log_weights_valid(const double *log_weights, size_t count);

// Copies both arrays bit for bit. RELOCD_IMPOSSIBLE unless the log weights are valid.
Status particles_from_log_weights(const Context *context, Particles *particles, const Pose *poses,
                                  const double *log_weights, size_t count);

// `count` draws from a distribution, of equal weight.
typedef Pose (*PoseDraw)(const void *user_data, Random *random);
Status particles_from_draws(const Context *context, Particles *particles, PoseDraw draw,
                            const void *user_data, size_t count, Random *random);
Status particles_from_gaussian(const Context *context, Particles *particles,
                               const Gaussian *gaussian, size_t count, Random *random);

// Adds copies of `more`, with their weights times exp(log_factor).
Status particles_append(const Context *context, Particles *particles, const Particles *more,
                        double log_factor);

double particles_log_total(const Particles *particles);

// Writes the weights, normalized, and returns the log of the total that they had.
double particles_weights(const Particles *particles, double *weights);

// Multiplies every weight by exp(log_factor).
void particles_scale(Particles *particles, double log_factor);

// Scales the weights so that they sum to 1.
void particles_normalize(Particles *particles);

// (sum of weights)^2 / sum of squared weights: how many equal particles the set is worth.
double particles_effective_size(const Particles *particles);

// The share of the weight on poses for which `holds`.
typedef bool (*PoseTest)(const void *user_data, Pose pose);
double particles_probability(const Particles *particles, PoseTest holds, const void *user_data);
double particles_probability_in(const Particles *particles, const Region *region);
double particles_probability_near(const Particles *particles, Pose pose, Tolerance tolerance);

// Whether some particle with any weight is exactly at `pose`.
bool particles_hold(const Particles *particles, Pose pose);

// Replaces each pose by change(context, pose).
typedef Pose (*PoseChange)(const void *user_data, Pose pose);
void particles_apply(Particles *particles, PoseChange change, const void *user_data);
