#include "core/filter/pose_bins.h"

#include "core/base/array.h"
#include "core/filter/bin_keys.h"

constexpr int INITIAL_SLOT_COUNT = 1024;

// Open addressing. A slot holds a bin's index plus one, or 0.
typedef struct {
    uint32_t *slots;
    size_t size;
} Table;

// The slot that holds `key`, or the empty one where it belongs. Fibonacci hashing picks the first
// to try, with the key's heading folded into its low bits.
static inline uint32_t *find_slot(Table table, const PoseBin *bins, uint64_t key) {
    for (size_t at = (key ^ key >> 40U) * RANDOM_STRIDE >> 36U;; at++) {
        uint32_t *slot = &table.slots[at & (table.size - 1)];
        if (*slot == 0 || bins[*slot - 1].key == key)
            return slot;
    }
}

// Reserves capacity for BATCH_SIZE more bins.
static bool reserve_bins(const Context *context, PoseBins *bins, Table *table) {
    const size_t max_count = bins->count + BATCH_SIZE;
    PoseBin *items = array_reserve(context, bins->items, &bins->capacity, max_count, sizeof *items);
    if (!items)
        return false;
    bins->items = items;
    if (4 * max_count < table->size)
        return true;
    memory_free(table->slots);
    table->size = table->size ? 4 * table->size : INITIAL_SLOT_COUNT;
    table->slots = context_allocate_zeroed(context, table->size, sizeof *table->slots);
    for (uint32_t b = 0; table->slots && b < bins->count; b++)
        *find_slot(*table, items, items[b].key) = b + 1;
    return table->slots != nullptr;
}

static void add_batch(PoseBins *bins, Table table, Pose anchor, const Pose *poses, size_t first,
                      size_t count) {
    BinKeys found;
    KERNEL_CALL(relocd_get_best_isa(), compute_bin_keys, anchor, poses + first, count, &found);
    PoseBin *items = bins->items;
    for (size_t i = 0; i < count; i++) {
        uint32_t *slot = find_slot(table, items, found.keys[i]);
        if (*slot == 0) {
            items[bins->count++] = (PoseBin){.key = found.keys[i], .mean = {.origin = anchor}};
            *slot = (uint32_t)bins->count;
        }
        const uint32_t index = *slot - 1;
        bins->bin_indices[first + i] = index;
        pose_mean_add(&items[index].mean, bins->weights[first + i],
                      (Pose){found.x[i], found.y[i], found.theta[i]});
    }
}

Status pose_bins_init(const Context *context, PoseBins *bins, const Particles *particles,
                      Pose anchor) {
    const size_t count = particles->count;
    *bins = (PoseBins){.bin_indices = context_allocate(context, count, sizeof(uint32_t)),
                       .weights = context_allocate(context, count, sizeof(double))};
    bool is_allocated = bins->bin_indices && bins->weights;
    if (is_allocated)
        particles_weights(particles, bins->weights);
    Table table = {};
    for (size_t first = 0; is_allocated && first < count; first += BATCH_SIZE) {
        is_allocated = reserve_bins(context, bins, &table);
        if (is_allocated)
            add_batch(bins, table, anchor, particles->poses, first,
                      min_size(count - first, BATCH_SIZE));
    }
    memory_free(table.slots);
    return is_allocated ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
}

void pose_bins_free(PoseBins *bins) {
    memory_free(bins->items);
    memory_free(bins->bin_indices);
    memory_free(bins->weights);
    *bins = (PoseBins){};
}
