// Branch and bound over a grid: finds the leaves in which the posterior is high.
#pragma once

#include "core/base/context.h"
#include "core/search/bucket_queue.h"
#include "core/search/cost_heuristic.h"
#include "core/search/leaves.h"
#include "core/search/tile.h"
#include "core/search/visited_nodes.h"

// What all the workers of one search share.
typedef struct {
    QuantizedBounds bounds;
    const Context *context;
    size_t worker_count;
    CostHeuristic heuristic;
    bool is_by_centre;     // see Leaves
    bool is_exact;         // see envelope_levels.h
    size_t max_node_count; // in all envelope levels
    Pruner pruner;
} SearchPlan;

// One worker's state. Zero-initialize it, and set `plan` and `leaves.posterior`.
typedef struct {
    alignas(CACHE_LINE) SearchPlan *plan; // aligned, as workers write to their states concurrently
    Leaves leaves;
    BucketQueue queue; // while it runs
    VisitedNodes visited;
    Status status;
    bool is_interrupted;
} GridSearch;

// Searches the top-level tiles that are assigned to `worker`. For any timing, the workers together
// find every leaf that the final threshold keeps.
void grid_search_run(GridSearch *search, size_t worker);
