// Paginated listings.
#pragma once

#include "api/request/context.h"

// Like StoreMethods.list, for one collection.
typedef StoreStatus (*ListFunction)(RequestContext *context, const ListQuery *listing,
                                    RecordReader read, void *user_data);

// Returns query parameter `name`, or nullptr if it is absent or empty.
const char *get_list_parameter(const RequestContext *context, const char *name);

// Responds with {key: [summaries], "next": id or null}, using the query's `after` and `limit`.
// Reads only `map` and `status` of `filter`.
void respond_with_page(RequestContext *context, ListFunction list, const char *key,
                       ListQuery filter);
