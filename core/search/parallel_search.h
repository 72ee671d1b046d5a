// Runs a grid search on as many workers as are idle and useful.
#pragma once

#include "core/search/envelope.h"
#include "core/search/grid_search.h"

// Sets the plan's worker count, and merges their results. RELOCD_TOO_LARGE if there are more leaves
// than an envelope holds. Clears `complete` if the context is cancelled.
Status run_parallel_search(Posterior *posterior, SearchPlan *plan, Envelope *envelope,
                           bool *complete);
