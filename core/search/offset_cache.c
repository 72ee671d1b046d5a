#include "core/search/offset_cache.h"

#include <string.h>

constexpr int SLOT_COUNT = 512;

struct OffsetCache {
    OffsetCacheConfig config;
    int layers[SLOT_COUNT]; // what each slot holds, or 0
    TileOffsets slots[SLOT_COUNT][TILE_HEADINGS];
};

OffsetCache *offset_cache_create(const Context *context, const OffsetCacheConfig *config) {
    OffsetCache *cache = context_allocate_aligned(context, 1, sizeof *cache, alignof(OffsetCache));
    if (cache) {
        cache->config = *config;
        memset(cache->layers, 0, sizeof cache->layers);
    }
    return cache;
}

static void compute_offsets(const OffsetCacheConfig *config, int level, int heading,
                            TileOffsets *halves) {
    const double bin_angle = lattice_get_bin_angle(config->lattice, level);
    // The centres of a box's leaves lie half a leaf inside its faces.
    const double span = config->is_by_centre ? 1 - 1.0 / (1U << (unsigned)level) : 1;
    for (int h = 0; h < TILE_HEADINGS; h++) {
        const Layer boxes = {.level = &config->levels[level],
                             .heading =
                                 compute_direction((TILE_HEADINGS * heading + h + 0.5) * bin_angle),
                             .half_side = (float)(span * config->levels[level].side / 2),
                             .half_angle = (float)(span * bin_angle / 2)};
        KERNEL_CALL(config->isa, tile_compute_offsets, config->bounds, &boxes, &halves[h]);
    }
}

const TileOffsets *offset_cache_get(OffsetCache *cache, int level, int heading) {
    // Each level has more headings than all above it together, so this numbers every one.
    const int layer =
        (int)((unsigned)cache->config.lattice->headings >> (unsigned)(level + 1)) + heading;
    const size_t slot = (size_t)layer % SLOT_COUNT;
    if (cache->layers[slot] != layer)
        compute_offsets(&cache->config, level, heading, cache->slots[slot]);
    cache->layers[slot] = layer;
    return cache->slots[slot];
}
