// Draws poses from a target by the configured method.
#pragma once

#include "core/sampler/samples.h"
#include "core/sampler/target.h"

// Returns roughly the number of exact draws that the target's envelope should be sized for.
double get_envelope_draw_count(const SamplerConfig *config);

// With RELOCD_TOO_LARGE, `samples->diagnostic` says why the job was rejected. The caller frees
// `samples` with relocd_samples_free.
Status sample_target(Target *target, const SamplerConfig *config, const Context *context,
                     Samples *samples);
