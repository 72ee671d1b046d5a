#include "core/model/penalty_cache.h"

#include <string.h>

constexpr int MIN_SLOT_COUNT = 512;
constexpr int GROWTH_FACTOR = 4;
constexpr int MAX_SLOT_COUNT = 131072; // powers of two

Status penalty_cache_init(const Context *context, PenaltyCache *cache) {
    *cache = (PenaltyCache){context,
                            context_allocate_zeroed(context, MIN_SLOT_COUNT, sizeof(PenaltyEntry)),
                            0, MIN_SLOT_COUNT};
    return cache->slots ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
}

void penalty_cache_free(PenaltyCache *cache) {
    memory_free(cache->slots);
}

static PenaltyEntry *find_slot(const PenaltyCache *cache, LatticeIndex index) {
    for (uint64_t at = lattice_index_hash(index, 0);; at++) {
        PenaltyEntry *slot = &cache->slots[at & (cache->capacity - 1)];
        if (!slot->is_used || lattice_index_equal(slot->index, index))
            return slot;
    }
}

static void grow_or_clear(PenaltyCache *cache) {
    const Context *context = cache->context;
    const PenaltyCache old = *cache;
    PenaltyEntry *slots =
        old.capacity < MAX_SLOT_COUNT
            ? context_allocate_zeroed(context, GROWTH_FACTOR * old.capacity, sizeof *slots)
            : nullptr;
    if (!slots) {
        memset(old.slots, 0, old.capacity * sizeof *slots);
        cache->count = 0;
        return;
    }
    *cache = (PenaltyCache){context, slots, old.count, GROWTH_FACTOR * old.capacity};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].is_used)
            *find_slot(cache, old.slots[i].index) = old.slots[i];
    memory_free(old.slots);
}

float *penalty_cache_find(PenaltyCache *cache, LatticeIndex index) {
    if (2 * cache->count == cache->capacity)
        grow_or_clear(cache);
    PenaltyEntry *slot = find_slot(cache, index);
    if (!slot->is_used) {
        *slot = (PenaltyEntry){.index = index, .is_used = true, .penalty = NAN};
        cache->count++;
    }
    return &slot->penalty;
}

void penalty_cache_merge(PenaltyCache *cache, const PenaltyCache *other) {
    for (size_t i = 0; i < other->capacity; i++)
        if (other->slots[i].is_used)
            *penalty_cache_find(cache, other->slots[i].index) = other->slots[i].penalty;
}
