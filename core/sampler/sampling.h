// One sampling job, and what its methods share.
#pragma once

#include "core/base/gaussian.h"
#include "core/sampler/exact.h"
#include "core/sampler/samples.h"
#include "core/sampler/target.h"

constexpr int MIN_CHAIN_DRAW_COUNT = 512; // exact draws from which the chains' modes are estimated

// `samples->poses` has capacity for `config->sample_count`.
typedef struct {
    Target *target;
    const SamplerConfig *config;
    const Context *context;
    Random random;
    Samples *samples;
    Gaussian gaussian;            // of the config, for RELOCD_PROPOSAL_GAUSSIAN
    double unchecked_nanoseconds; // of estimated work since cancellation was last checked
} Sampling;

// Fills `draws` with exact draws, unless the context is cancelled. Sets the evidence.
Status sampling_draw_exact(Sampling *job, Draws *draws);

// Adds the work of `evaluations` densities, and returns whether the job is cancelled.
bool sampling_should_stop(Sampling *job, double evaluations);

// Rejects the job if `evaluations` densities would take longer than its `max_seconds`.
Status sampling_check_duration(Sampling *job, double evaluations);

static inline Status sampling_reject(Sampling *job, relocd_sampler_diagnostic diagnostic) {
    job->samples->diagnostic = diagnostic;
    return RELOCD_TOO_LARGE;
}
