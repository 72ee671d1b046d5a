// The leaves that one worker could not prune by quantized bounds, evaluated with the full model.
#pragma once

#include "core/base/status.h"
#include "core/model/posterior.h"
#include "core/search/pruning.h"

constexpr int EVALUATION_STREAM = 1; // of variates

typedef struct {
    LatticeIndex index;
    SurvivalKey key;
} Leaf;

// Zero-initialize it, set the first four members, and free `kept` at the end.
typedef struct {
    Posterior *posterior; // the worker's own
    const Context *context;
    Pruner *pruner;
    // Whether a leaf's key uses the log density at its centre, or else its upper bound. It never
    // exceeds the key that the leaf was added with.
    bool is_by_centre;
    Leaf *kept; // some may be below the current threshold
    size_t count, capacity;
    Leaf pending[BATCH_SIZE]; // to be evaluated as one batch
    size_t pending_count;
} Leaves;

// Evaluates the pending leaves. RELOCD_TOO_LARGE if more are kept than an envelope holds.
Status leaves_evaluate(Leaves *leaves);

static inline Status leaves_add(Leaves *leaves, Leaf leaf) {
    leaves->pending[leaves->pending_count++] = leaf;
    return leaves->pending_count == BATCH_SIZE ? leaves_evaluate(leaves) : RELOCD_OK;
}

// Returns the number of leaves that the prior's support fills.
double count_possible_leaves(const Posterior *posterior);

// Returns a leaf as a box, clipped to the region.
Box get_leaf_box(const Posterior *posterior, LatticeIndex index);
