// A posterior as a target for the samplers.
#pragma once

#include "core/model/posterior.h"
#include "core/sampler/target.h"

// `draw_count` is roughly the number of exact draws to be made. If the context is cancelled, the
// envelope may miss modes. The caller frees it with envelope_free.
Status make_posterior_target(Posterior *posterior, double draw_count, const Context *context,
                             Target *target);
