// Whether the perceptions fit the components at all: the probability of being off the map.
#pragma once

#include "core/filter/priors.h"
#include "core/filter/update_context.h"

static inline double get_off_map_probability(const BeliefState *state) {
    return 1 / (1 + exp(state->recovery.support - state->recovery.deficit));
}

static inline bool is_lost(const BeliefState *state) {
    return state->recovery.deficit > state->recovery.support;
}

// Converts a PoseFit's `log_evidence` to the log likelihood ratio of a track against a chance
// match.
double compute_on_map_evidence(const UpdateContext *update, double log_evidence);

// Returns the `log_evidence` of a perception that fits as well as recent ones, or at least fairly.
double get_expected_evidence(const UpdateContext *update);

// Returns whether `log_evidence` is so low that another pose may well fit better.
bool is_fit_poor(const UpdateContext *update, double log_evidence);

// Returns whether `log_evidence` is so far below that of recent perceptions as after a kidnapping.
bool has_fit_collapsed(const UpdateContext *update, double log_evidence);

// Updates the probability of being off the map, the mean fit and the alert `map_mismatch`.
void monitor_fit(UpdateContext *update, double log_evidence);
