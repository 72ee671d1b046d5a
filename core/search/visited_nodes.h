// The nodes that one worker has expanded, from which envelope levels are made.
#pragma once

#include "core/base/status.h"
#include "core/search/bucket_queue.h"

// Zero-initialize it, and free `nodes` at the end.
typedef struct {
    SearchNode *nodes; // some may be below the current threshold
    size_t count, capacity;
} VisitedNodes;

// Removes the nodes that are below the current threshold.
static inline void visited_nodes_prune(VisitedNodes *visited, const Pruner *pruner) {
    size_t count = 0;
    for (size_t i = 0; i < visited->count; i++)
        if (pruner_keeps(pruner, search_node_get_key(&visited->nodes[i], pruner)))
            visited->nodes[count++] = visited->nodes[i];
    visited->count = count;
}

// `quota` is this worker's part of the limit on all workers' nodes together, so RELOCD_TOO_LARGE is
// returned only well beyond it.
static inline Status visited_nodes_add(const Context *context, VisitedNodes *visited,
                                       const SearchNode *node, const Pruner *pruner, size_t quota) {
    if (visited->count >= 2 * quota) {
        visited_nodes_prune(visited, pruner);
        if (visited->count > quota + quota / 2)
            return RELOCD_TOO_LARGE;
    }
    SearchNode *nodes = array_reserve(context, visited->nodes, &visited->capacity,
                                      visited->count + 1, sizeof *nodes);
    if (!nodes)
        return RELOCD_OUT_OF_MEMORY;
    visited->nodes = nodes;
    nodes[visited->count++] = *node;
    return RELOCD_OK;
}
