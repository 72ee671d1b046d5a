// Decides when to search for the poses that a belief has no component for.
#pragma once

#include "core/filter/update_context.h"
#include "core/model/region.h"

// Forgets the evidence so far, and makes the next perception search. The components then count at
// most as given poses if `is_given`, and otherwise as hardly likelier than any other.
void restart_evidence(BeliefState *state, bool is_given);

// Counts the novelty of the perception against the backoff. Returns whether a search may run.
bool advance_backoff(UpdateContext *update);

// Makes the first components, of the poses in `region` that fit the perception.
Status search_for_components(UpdateContext *update, const Region *region);

// Runs a global search if the components may be wrong, and enough has been seen since the last.
// `log_evidence` is that of the perception, averaged over the components.
Status search_if_due(UpdateContext *update, double log_evidence);

// Without a search, only a good fit can make unlisted poses less likely, and a poor one makes
// them likelier.
void discount_unlisted_poses(UpdateContext *update, double log_evidence);

// After `travel` metres, raises the prior odds of a leader that is localized, or lowers those of
// one that is lost.
void adjust_prior_odds(UpdateContext *update, double travel);
