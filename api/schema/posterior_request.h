// The request members that define a posterior: one perception on one map.
#pragma once

#include "api/request/context.h"
#include "core/relocd.h"

// The members that read_posterior_request reads.
#define POSTERIOR_FIELDS "map perception model seed timeout_ms"
#define POSTERIOR_PRIOR_FIELDS "region prior"

// Valid until the request ends.
typedef struct {
    const relocd_map *map;
    relocd_posterior_config config;
    relocd_perception perception;
    uint64_t seed;
    relocd_posterior *posterior;
} PosteriorRequest;

// Preparing a map can be slow, so read the rest of `body` first. Returns nullptr after any problem.
PosteriorRequest *read_posterior_request(RequestContext *context, Field body);

// Creates `request->posterior`. Returns false after any problem.
bool create_posterior(RequestContext *context, PosteriorRequest *request);

// Reads the `steps` member of `body`. An absent step is 0.
relocd_pose read_steps(Field body);
