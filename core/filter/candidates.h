// Adds components to a mixture, weighted by the same patches as those that it has.
#pragma once

#include "core/filter/update_context.h"
#include "core/localize/localize.h"

typedef struct {
    Evidence recent; // for a pose at which the robot has been all along
    Evidence view;   // for one that it has just been kidnapped to
} Scorer;

// The caller frees `scorer`, also after a failure.
Status scorer_init(Scorer *scorer, const UpdateContext *update);
void scorer_free(Scorer *scorer);

// Ends the check of given poses, if one is pending. Their odds are against all the poses that fit
// as well, however many those are.
void limit_prior_odds(UpdateContext *update, double log_twin_count);

// Adds a component for each hypothesis of `result`, which has at least one, unless the mixture has
// one there. Sets the probability of unlisted poses, and normalizes the mixture.
Status add_candidates(UpdateContext *update, const Scorer *scorer,
                      const LocalizationResult *result);

// Adds `update->proposals`, likewise.
Status add_proposals(UpdateContext *update);
