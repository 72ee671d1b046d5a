// The `prior` of a request: one last known pose, or a list of candidates.
#pragma once

#include "api/maps/lookup.h"

// Reads the `prior` member of `body` for a request on `maps`, and sets `*prior_count`. The result
// is valid until the request ends, and is nullptr if the count is 0.
const relocd_prior *read_priors(RequestContext *context, Field body, const MapReference *maps,
                                size_t map_count, size_t *prior_count);
