// The `map` or `maps` of a request. The references are valid until the request ends.
//
// Preparing a map can be slow, so read the rest of the request first: after any problem, these
// functions return an empty result immediately.
#pragma once

#include "api/maps/lookup.h"

// Reads the id of a stored map, or an inline map.
MapReference read_map(RequestContext *context, Field field);

// Reads and validates a map id, without looking it up.
const char *read_map_id(Field field);

typedef struct {
    MapReference references[MAX_REQUEST_MAPS];
    const relocd_map *maps[MAX_REQUEST_MAPS]; // the same maps, as relocd_localize takes them
    size_t count;
    bool is_list; // the request has `maps`
} MapList;

// Reads the `map` or `maps` member of `body`.
void read_maps(RequestContext *context, Field body, MapList *list);
