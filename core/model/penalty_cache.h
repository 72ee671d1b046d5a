// A hash table of the ray-cast penalties of lattice boxes.
#pragma once

#include "core/model/lattice.h"

typedef struct {
    LatticeIndex index;
    bool is_used;
    float penalty;
} PenaltyEntry;

typedef struct {
    const Context *context;
    PenaltyEntry *slots;
    size_t count, capacity;
} PenaltyCache;

// `context` must outlive the cache. penalty_cache_free is safe after a failure.
Status penalty_cache_init(const Context *context, PenaltyCache *cache);
void penalty_cache_free(PenaltyCache *cache);

// Returns the penalty of `index`, valid until the next call. A new one is NAN, and the caller sets
// it. A cache that is full or out of memory is cleared.
float *penalty_cache_find(PenaltyCache *cache, LatticeIndex index);

// Copies the entries of another cache for the same model.
void penalty_cache_merge(PenaltyCache *cache, const PenaltyCache *other);
