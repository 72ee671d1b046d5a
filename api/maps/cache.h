// A thread-safe LRU cache of the stored maps, prepared for queries.
//
// Every acquisition reads the map's version from the store, so a map that another replica has
// replaced is never returned. Above `max_bytes`, maps are evicted, except the most recent one.
#pragma once

#include "api/base/problem.h"
#include "api/maps/cache_stats.h"
#include "core/relocd.h"

typedef struct MapCache MapCache;

// Valid until it is released, even if the map is replaced.
typedef struct {
    const relocd_map *map;
    const char *id;   // nullptr for an inline map
    int64_t revision; // 0 for an inline map
} MapReference;

// Returns nullptr if out of memory.
MapCache *map_cache_create(Store *store, size_t max_bytes);

// Every map must have been released.
void map_cache_destroy(MapCache *cache);

// Returns the current revision of map `id`; concurrent callers share one load. Returns nullptr on
// failure, without raising a problem if the store has no such map.
MapReference *map_cache_acquire(MapCache *cache, const char *id, Problem *problem);
void map_cache_release(MapReference *reference);

// Takes ownership of `map`, which has just been stored.
void map_cache_insert(MapCache *cache, const char *id, int64_t revision, relocd_map *map);

// Evicts a map that has been deleted.
void map_cache_remove(MapCache *cache, const char *id);

CacheStats map_cache_get_stats(MapCache *cache);
