// Writes maps to the store.
#pragma once

#include "api/maps/cache.h"
#include "api/maps/source.h"

typedef struct {
    StoreStatus status; // also STORE_OK if the map was invalid
    bool replaced;
} StoreMapResult;

// Prepares and stores the map, and writes `summary`. With `only_if_new`, stores nothing if `id` has
// ever been used. The caller still frees `source`.
StoreMapResult store_map(Store *store, MapCache *cache, const char *id, MapSource *source,
                         bool only_if_new, Buffer *summary, Problem *problem);
