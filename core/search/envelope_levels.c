#include "core/search/envelope_levels.h"

#include "core/model/likelihood.h"

#include <stdlib.h>

static_assert(ENVELOPE_MAX_LEVELS >= PYRAMID_LEVELS - 1, "each level but the top has branches");

static int compare_indices(const void *left, const void *right) {
    return lattice_index_compare(*(const LatticeIndex *)left, *(const LatticeIndex *)right);
}

// Counts the nodes of a level, and writes their indices unless `indices` is nullptr.
static size_t list_nodes(const GridSearch *searches, int level, LatticeIndex *indices) {
    size_t count = 0;
    for (const GridSearch *search = searches; search < searches + searches->plan->worker_count;
         search++) {
        for (size_t i = 0; i < search->visited.count; i++) {
            const SearchNode *node = &search->visited.nodes[i];
            if (node->level != level)
                continue;
            if (indices)
                indices[count] = node->index;
            count++;
        }
    }
    return count;
}

// Sorting makes the draws independent of the number of workers.
static Pose *list_sorted_centres(const Context *context, const GridSearch *searches,
                                 const Lattice *lattice, int level, size_t count) {
    LatticeIndex *indices = context_allocate(context, count + 1, sizeof *indices);
    Pose *centres = indices ? context_allocate(context, count + 1, sizeof *centres) : nullptr;
    if (centres) {
        qsort(indices, list_nodes(searches, level, indices), sizeof *indices, compare_indices);
        for (size_t i = 0; i < count; i++)
            centres[i] = get_tile_box(lattice, level, indices[i]).centre;
    }
    memory_free(indices);
    return centres;
}

Status add_envelope_levels(GridSearch *searches, Envelope *envelope) {
    const SearchPlan *plan = searches->plan;
    size_t nodes = 0;
    for (GridSearch *search = searches; search < searches + plan->worker_count; search++) {
        visited_nodes_prune(&search->visited, &plan->pruner);
        nodes += search->visited.count;
    }
    if (nodes > plan->max_node_count)
        return RELOCD_TOO_LARGE;
    const Lattice *lattice = likelihood_get_lattice(searches->leaves.posterior->likelihood);
    for (int level = 0; level < lattice->top_level; level++) {
        EnvelopeLevel envelope_level = {
            .count = list_nodes(searches, level, nullptr),
            .half = get_tile_box(lattice, level, (LatticeIndex){0, 0, 0}).half,
            .outside_bound = envelope->log_threshold -
                             heuristic_get_bonus(&plan->heuristic, get_node_log2_side(level))};
        if (envelope_level_get_volume(&envelope_level) >= box_volume(&envelope->density->root))
            break;
        envelope_level.centres =
            list_sorted_centres(plan->context, searches, lattice, level, envelope_level.count);
        if (!envelope_level.centres)
            return RELOCD_OUT_OF_MEMORY;
        envelope->levels[envelope->level_count++] = envelope_level;
    }
    return RELOCD_OK;
}
