#include "core/search/merge.h"

#include "core/model/likelihood.h"

#include <stdlib.h>

// A mode can be so sharp that the neighbouring centres are below the threshold, while its tails
// reach into their leaves. So the neighbours of a leaf within this of the best are kept too.
constexpr double NEIGHBOUR_MARGIN_NATS = 3;

constexpr int NEIGHBOURHOOD_SIZE = 27;
constexpr int DEADLINE_CHECK_INTERVAL = 4096;

// Neighbour 0 is `index` itself.
static LatticeIndex get_neighbour(LatticeIndex index, int nth, int headings) {
    const int offset = (nth + NEIGHBOURHOOD_SIZE / 2) % NEIGHBOURHOOD_SIZE;
    return (LatticeIndex){index.x + offset % 3 - 1, index.y + offset / 3 % 3 - 1,
                          (index.heading + offset / 9 - 1 + headings) % headings};
}

static int compare_indices(const void *left, const void *right) {
    return lattice_index_compare(((const Leaf *)left)->index, ((const Leaf *)right)->index);
}

static int compare_log_densities(const void *left, const void *right) {
    const double a = ((const Leaf *)left)->key.log_density;
    const double b = ((const Leaf *)right)->key.log_density;
    return (a < b) - (a > b);
}

// Counts the leaves to keep, some more than once, and writes them unless `leaves` is nullptr.
static size_t list_leaves(const GridSearch *searches, Leaf *leaves) {
    const SearchPlan *plan = searches->plan;
    const int headings = likelihood_get_lattice(searches->leaves.posterior->likelihood)->headings;
    const Pruner *pruner = &plan->pruner;
    const double log_threshold = pruner_get_threshold(pruner);
    const double neighbour_threshold =
        plan->is_by_centre ? log_threshold + pruner->config.margin - NEIGHBOUR_MARGIN_NATS
                           : INFINITY;
    size_t count = 0;
    for (const GridSearch *search = searches; search < searches + plan->worker_count; search++) {
        for (size_t i = 0; i < search->leaves.count; i++) {
            const Leaf leaf = search->leaves.kept[i];
            const size_t index_count = leaf.key.log_density > neighbour_threshold
                                           ? NEIGHBOURHOOD_SIZE
                                           : pruner_keeps(pruner, leaf.key);
            for (size_t k = 0; leaves && k < index_count; k++)
                leaves[count + k] = (Leaf){get_neighbour(leaf.index, (int)k, headings), leaf.key};
            count += index_count;
        }
    }
    return count;
}

// Sorts and removes duplicates, so that the result is independent of the number of workers. Returns
// the new count. A neighbour needs no variate to survive, so of two duplicates the higher is kept.
static size_t sort_unique(Leaf *leaves, size_t count) {
    qsort(leaves, count, sizeof *leaves, compare_indices);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !lattice_index_equal(leaves[i].index, leaves[distinct - 1].index))
            leaves[distinct++] = leaves[i];
        else if (leaves[i].key.log_density > leaves[distinct - 1].key.log_density)
            leaves[distinct - 1] = leaves[i];
    }
    return distinct;
}

static Status bound_leaves(const GridSearch *search, const Leaf *leaves, size_t count,
                           Envelope *envelope, bool *complete) {
    Posterior *posterior = search->leaves.posterior;
    const Pruner *pruner = &search->plan->pruner;
    Boxes boxes = {};
    if (!boxes_reserve(search->plan->context, &boxes, count + 1))
        return RELOCD_OUT_OF_MEMORY;
    // Even a cancelled search returns one batch, as a partial result.
    while (boxes.count < count && (*complete || boxes.count == 0)) {
        const size_t batch = min_size(count - boxes.count, DEADLINE_CHECK_INTERVAL);
        for (size_t i = boxes.count; i < boxes.count + batch; i++) {
            boxes.items[i] = get_leaf_box(posterior, leaves[i].index);
            boxes.items[i].log_volume =
                log(box_volume(&boxes.items[i])) + pruner_get_log_weight(pruner, leaves[i].key);
        }
        posterior->density.bound(posterior, boxes.items + boxes.count, batch, -INFINITY);
        boxes.count += batch;
        *complete &= boxes.count == count || !context_is_cancelled(search->plan->context);
    }
    envelope_from_boxes(envelope, &posterior->density, boxes,
                        pruner_uses_roulette(pruner) ? -INFINITY : pruner_get_threshold(pruner));
    return RELOCD_OK;
}

Status merge_results(const GridSearch *searches, Envelope *envelope, bool *complete) {
    Leaf *leaves = context_allocate(searches->plan->context, list_leaves(searches, nullptr) + 1,
                                    sizeof *leaves);
    if (!leaves)
        return RELOCD_OUT_OF_MEMORY;
    const size_t count = sort_unique(leaves, list_leaves(searches, leaves));
    if (!*complete)
        qsort(leaves, count, sizeof *leaves, compare_log_densities);
    const Status status = count > ENVELOPE_MAX_BOXES
                              ? RELOCD_TOO_LARGE
                              : bound_leaves(searches, leaves, count, envelope, complete);
    memory_free(leaves);
    return status;
}
