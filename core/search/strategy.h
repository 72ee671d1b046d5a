// The one entry point that builds an envelope over a posterior.
#pragma once

#include "core/model/posterior.h"
#include "core/search/envelope.h"

typedef enum {
    // The best boxes and a weighted sample of the rest: enough for modes and their probabilities.
    ENVELOPE_FOR_HYPOTHESES,
    // The same, with enough boxes to resolve the shape of the posterior.
    ENVELOPE_FOR_HISTOGRAM,
    // Covers the whole posterior, so that rejection sampling from it is exact.
    ENVELOPE_FOR_EXACT_DRAWS,
} EnvelopePurpose;

typedef struct {
    EnvelopePurpose purpose;
    double draw_count; // expected; it only sets the effort
    // For ENVELOPE_FOR_HYPOTHESES. Each may be -INFINITY.
    double log_external_mass; // of alternatives to this posterior, such as other maps
    double log_min_mass;      // a leaf with less need only be sampled
} EnvelopeRequest;

// Uses the landmark or grid search where one applies. Otherwise, or if its result would be too
// large, the envelope is one box that refine_envelope splits. If the context is cancelled, this
// clears `complete`, and the envelope may miss modes. The caller frees it, also after a failure.
Status build_envelope(const Context *context, Posterior *posterior, const EnvelopeRequest *request,
                      Envelope *envelope, bool *complete);
