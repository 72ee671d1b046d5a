// The search among landmarks without ids, where every part of the map must be tried. It goes block
// by block, so its time grows with the map and its memory hardly does.
#pragma once

#include "core/model/posterior.h"
#include "core/search/envelope.h"

// Makes an envelope from a weighted sample of boxes, in which one with `mass_resolution` of the
// mass is always kept. `log_external_mass` competes with the posterior's, and may be -INFINITY.
// RELOCD_NOT_APPLICABLE unless the likelihood is one factor of many landmarks without ids, and
// RELOCD_TOO_LARGE if they are too dense. Clears `complete` if the context is cancelled.
Status search_landmarks(const Posterior *posterior, double log_external_mass,
                        double mass_resolution, const Context *context, Envelope *envelope,
                        bool *complete);
