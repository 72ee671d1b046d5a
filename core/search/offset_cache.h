// One worker's cache of the terms' lookup offsets, by level and heading.
#pragma once

#include "core/search/tile.h"

typedef struct {
    const QuantizedBounds *bounds;
    const Lattice *lattice;
    const Level *levels;
    bool is_by_centre; // bounds need hold only at the centres of leaves
    Isa isa;
} OffsetCacheConfig;

typedef struct OffsetCache OffsetCache;

// nullptr if memory runs out. The caller frees it.
OffsetCache *offset_cache_create(const Context *context, const OffsetCacheConfig *config);

// Returns the TILE_HEADINGS offsets of a tile, valid until the next call. `heading` is a bin of the
// level above.
const TileOffsets *offset_cache_get(OffsetCache *cache, int level, int heading);
