// Counters of the map cache, for metrics.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t map_bytes, maps;
    uint64_t map_hits, map_misses;
} CacheStats;
