// The `initial` member of a PUT: a belief's initial distribution.
#pragma once

#include "api/request/context.h"
#include "core/relocd.h"

// `start` points to other members, and to arrays that are valid until the request ends.
typedef struct {
    relocd_belief_start start;
    relocd_covariance covariance;
    relocd_perception perception;

} BeliefStartRequest;

// An absent `field` means a uniform distribution over the map.
void read_belief_start(RequestContext *context, Field field, BeliefStartRequest *initial);
