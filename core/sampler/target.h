// What every sampling method is given: a density, an envelope over it, and what it costs.
#pragma once

#include "core/search/envelope.h"

typedef struct {
    Envelope envelope; // exact; the methods refine it
    // Roughly the nanoseconds per pose. Work is planned by this and never by a clock, so that a
    // seed gives one result.
    double cost;
} Target;

// Writes the log densities of at most BATCH_SIZE poses. One that is below `log_threshold` may be
// replaced by any value between the two.
void target_evaluate(const Target *target, const Pose *poses, size_t count, double log_threshold,
                     double *log_densities);

// Refines the envelope for `draw_count` draws. It stays valid if the context is cancelled.
Status target_refine(Target *target, double draws, const Context *context);
