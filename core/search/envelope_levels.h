// An exact sampler spends proposals on everything below its envelope's threshold, so a single
// threshold over a whole map would have to be very low. An exact search gives each level its own,
// through the bonus of CostHeuristic: a coarse box is followed to a lower threshold than a fine
// one. The nodes of each level then form an envelope level, and the bound is high only over a small
// volume.
#pragma once

#include "core/search/envelope.h"
#include "core/search/grid_search.h"

// Adds the levels from the nodes that all of the plan's workers visited. RELOCD_TOO_LARGE if there
// are more than `max_node_count`.
Status add_envelope_levels(GridSearch *searches, Envelope *envelope);
