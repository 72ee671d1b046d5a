// The settings of one grid search.
#pragma once

#include "core/search/grid_search.h"

typedef struct {
    double log_min_mass;        // of a leaf at the initial threshold
    double margin;              // as in PrunerConfig
    uint32_t target_leaf_count; // as in PrunerConfig; with 0, the search is exact
    double discount;            // as in CostHeuristic, for a full scan
} SearchConfig;

// RELOCD_NOT_APPLICABLE if the likelihood has no field terms, or their losses are too wide.
Status plan_search(const Context *context, const Posterior *posterior, SearchConfig config,
                   SearchPlan *plan);

// The likelihood must have field terms.
double get_log_leaf_volume(const Posterior *posterior);
