// A belief's version as its ETag, and the requests that are conditional on it.
#pragma once

#include "api/request/context.h"

void etag_set(RequestContext *context, int64_t version);

// Raises a 412 unless If-Match and If-None-Match allow a change to `version`, which is 0 if there
// is no belief.
bool etag_check_conditions(RequestContext *context, int64_t version);
