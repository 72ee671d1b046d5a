// Turning weighted particles into equal ones: when, and how. Every scheme takes linear time.
#pragma once

#include "core/filter/particles.h"

typedef relocd_resampling_config ResamplingConfig;

static inline ResamplingConfig get_default_resampling_config(void) {
    return (ResamplingConfig){RELOCD_RESAMPLE_SYSTEMATIC, RELOCD_RESAMPLE_BELOW_FRACTION, 0.5};
}

// A threshold that is in use must be above 0, and a share at most 1.
bool resampling_valid(const ResamplingConfig *resampling);

bool resampling_due(const ResamplingConfig *resampling, const Particles *particles);

// Picks `count` indices, each in proportion to its weight. The weights sum to 1.
void resample_indices(relocd_resampling_scheme scheme, const double *weights, size_t weight_count,
                      Random *random, size_t *indices, size_t count);

// Makes `count` > 0 particles of equal weight, which the caller frees.
Status resample(const Context *context, const Particles *particles, relocd_resampling_scheme scheme,
                size_t count, Random *random, Particles *resampled);

// Writes `count` independent draws, in random order.
Status resample_draws(const Context *context, const Particles *particles, Random *random,
                      Pose *poses, size_t count);
