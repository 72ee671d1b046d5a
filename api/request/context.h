// The state of one request while a handler runs.
//
// A handler reads the request, checks request_is_ok, computes, and writes the response body to
// `out`. To fail, it raises `problem` and returns. Resources acquired through the context are
// released when the request ends.
#pragma once

#include "api/base/buffer.h"
#include "api/base/config.h"
#include "api/base/http.h"
#include "api/base/limits.h"
#include "api/json/field.h"

typedef struct MapCache MapCache;

typedef struct Cleanup Cleanup;

typedef struct {
    const ApiConfig *config;
    Store *store;
    MapCache *maps;
    const Request *request;
    Response *response;         // starts as a 200; `out` is JSON unless content_type is changed
    char id[MAX_ID_LENGTH + 1]; // the validated {id} of the path
    Buffer out;
    Problem problem;
    relocd_context library_context; // cancelled `timeout_ms` after `start_ms`, or by the server
    double timeout_ms;

    double start_ms;
    Document document;
    Cleanup *cleanups;
} RequestContext;

void request_begin(RequestContext *context, const ApiConfig *config, MapCache *maps,
                   const Request *request, Response *response);

// Converts `out` or `problem` to the response, and releases all resources.
void request_end(RequestContext *context);

static inline bool request_is_ok(const RequestContext *context) {
    return !problem_is_raised(&context->problem);
}

// Parses the body as an object whose members are among `names`. Call it once.
Field request_parse_body(RequestContext *context, const char *names);

// Returns zeroed memory that is valid until the request ends. Returns nullptr after any problem,
// and raises one if out of memory.
void *request_allocate(RequestContext *context, size_t count, size_t size);

// Calls release(resource) when the request ends, in reverse order; or immediately, if it returns
// false.
bool request_defer(RequestContext *context, void (*release)(void *resource), void *resource);

// These return nullptr if `name` is absent.
const char *request_get_header(const RequestContext *context, const char *name);
const char *request_get_query(const RequestContext *context, const char *name);

size_t request_get_query_integer(RequestContext *context, const char *name, size_t low, size_t high,
                                 size_t default_value);

double request_get_elapsed_ms(const RequestContext *context);
// Returns whether the deadline has passed, the client has disconnected or the service is stopping.
bool request_is_cancelled(const RequestContext *context);
