// References to stored maps that are released when a request ends.
#pragma once

#include "api/maps/cache.h"
#include "api/request/context.h"

// Returns a zeroed reference after any problem. An unknown `id` raises a 404 whose JSON pointer is
// `pointer`.
MapReference acquire_map(RequestContext *context, const char *id, const char *pointer);

// Raises that 404.
void reject_unknown_map(RequestContext *context, const char *id, const char *pointer);
