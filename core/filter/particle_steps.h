// A belief's steps on one set of particles, through the general updates. Each makes `next`, which
// the caller frees, with normalized weights.
#pragma once

#include "core/filter/update_context.h"

// Moves each particle by its own draw from `step`, or copies it if `step` is nullptr.
Status move_particles(UpdateContext *update, const Particles *particles, const Gaussian *step,
                      Particles *next);

// Multiplies the weights by the likelihood, and writes its mean relative to the off-map likelihood.
Status weigh_particles(UpdateContext *update, const Particles *particles, Particles *next,
                       double *log_evidence);

// Maps the particles affinely, so that they have the mean and covariance of `target`. If they are
// too few or too degenerate for that, it replaces them by draws. With a `prediction`, `target` is
// only the proposal: they are weighted as samples of `prediction` times the likelihood.
Status transport_particles(UpdateContext *update, const Particles *particles,
                           const Gaussian *target, const Gaussian *prediction, Particles *next);

// Draws `count` independent particles by rejection: proposed from `particles` through `step`, which
// may be nullptr, and accepted by the likelihood. RELOCD_IMPOSSIBLE if too few are accepted.
Status reject_particles(UpdateContext *update, const Particles *particles, const Gaussian *step,
                        size_t count, Particles *next);
