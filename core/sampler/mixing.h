// Convergence diagnostics. Local moves rarely cross between modes, so there are two tests: whether
// the chains agree within the modes, and whether the modes have the right weights.
#pragma once

#include "core/sampler/modes.h"
#include "core/sampler/samples.h"

constexpr double MIXED_R_HAT = 1.1;

constexpr int MIN_CHAIN_LENGTH = 4;

// One quantity along chains of equal length, chain after chain.
typedef struct {
    const float *values;
    size_t chains, length; // at least MIN_CHAIN_LENGTH long
} Trace;

// Gelman and Rubin's statistic, on the halves of the chains. Near 1 if they agree.
double trace_r_hat(Trace trace);

// How many independent draws would estimate its mean as well.
double trace_effective_size(Trace trace);

// Sets `r_hat`, `mode_weight_error`, `effective_sample_size` and `diagnostic` of `samples`.
Status assess_mixing(const Context *context, const Modes *modes, Samples *samples);
