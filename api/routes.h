// The route table.
#pragma once

#include "api/api.h"
#include "api/request/context.h"

// A route's flags.
enum {
    ROUTE_PUBLIC = 1,  // served without a token
    ROUTE_ORDERED = 2, // requests for one {id} run one at a time, in order of arrival
};

typedef struct {
    const char *method;  // GET also matches HEAD
    const char *pattern; // with at most one {id}
    void (*handler)(RequestContext *context);
    QueueClass queue_class;
    unsigned max_body_bytes; // bytes; 0 for MAX_SMALL_BODY_BYTES
    unsigned flags;
} Route;

// Ends with a zeroed route. openapi.yaml describes the same ones.
extern const Route ROUTES[];
