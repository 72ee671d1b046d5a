// The API as one function from a request to a response, independent of sockets and SQL.
#pragma once

#include "api/base/config.h"
#include "api/base/http.h"
#include "api/maps/cache_stats.h"

typedef struct Api Api;

// Returns nullptr if out of memory.
Api *api_create(const ApiConfig *config);
void api_destroy(Api *api);

// Stores each example map whose id the store has never contained.
StoreStatus api_add_examples(Api *api);

CacheStats api_get_cache_stats(Api *api);

// The queue in which a request waits for a worker.
typedef enum {
    QUEUE_INLINE, // negligible cost, so it runs on the event loop
    QUEUE_QUICK,  // belief updates and reads
    QUEUE_HEAVY,  // searches, sampling and uploads
} QueueClass;

constexpr size_t QUEUE_CLASS_COUNT = QUEUE_HEAVY + 1;

// The properties of a route that the server needs before it reads the body.
typedef struct {
    const char *pattern; // such as "/v1/maps/{id}", for logs and metrics; "unknown" for a 404
    QueueClass queue_class;
    bool is_public; // served without a token
    size_t max_body_bytes;
    // If not 0, the length of the path prefix that is the ordering key. Requests with equal keys
    // run one at a time, in order of arrival.
    size_t ordering_key_length;
} RoutePolicy;

RoutePolicy api_get_route_policy(const char *method, const char *path);

// Always fills `response`, even when out of memory. Thread-safe.
void api_handle(Api *api, const Request *request, Response *response);

// Writes an RFC 9457 problem, for a request that the server rejects. A 503 has Retry-After.
void api_write_problem(Response *response, unsigned status, const char *code, const char *detail);
