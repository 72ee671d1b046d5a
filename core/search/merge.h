// Merges the leaves of a search's workers into an envelope.
#pragma once

#include "core/search/envelope.h"
#include "core/search/grid_search.h"

// The envelope's density is that of the first search's posterior. RELOCD_TOO_LARGE if there are
// more leaves than an envelope holds. Clears `complete` if the context is cancelled.
Status merge_results(const GridSearch *searches, Envelope *envelope, bool *complete);
