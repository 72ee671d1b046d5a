#include "api/api.h"

#include "api/base/response.h"
#include "api/base/text.h"
#include "api/maps/cache.h"
#include "api/repository/example_maps.h"
#include "api/request/problem_response.h"
#include "api/routes.h"

#include <stdlib.h>
#include <string.h>

struct Api {
    ApiConfig config;
    MapCache *maps;
};

Api *api_create(const ApiConfig *config) {
    Api *api = malloc(sizeof *api);
    if (!api)
        return nullptr;
    *api =
        (Api){.config = *config, .maps = map_cache_create(config->store, config->map_cache_bytes)};
    if (api->maps)
        return api;
    free(api);
    return nullptr;
}

void api_destroy(Api *api) {
    if (api)
        map_cache_destroy(api->maps);
    free(api);
}

StoreStatus api_add_examples(Api *api) {
    return store_example_maps(api->config.store, api->maps);
}

CacheStats api_get_cache_stats(Api *api) {
    return map_cache_get_stats(api->maps);
}

// The byte range of a path that matches {id}.
typedef struct {
    size_t start, length;
} Span;

static bool matches_path(const char *pattern, const char *path, Span *id) {
    *id = (Span){};
    const char *slot = strchr(pattern, '{');
    if (!slot)
        return strcmp(pattern, path) == 0;
    id->start = (size_t)(slot - pattern);
    if (strncmp(pattern, path, id->start) != 0)
        return false;
    id->length = strcspn(path + id->start, "/");
    return id->length > 0 && strcmp(slot + strlen("{id}"), path + id->start + id->length) == 0;
}

static const Route *find_route(const char *method, const char *path, Span *id) {
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    for (const Route *route = ROUTES; route->method; route++)
        if (strcmp(route->method, method) == 0 && matches_path(route->pattern, path, id))
            return route;
    return nullptr;
}

RoutePolicy api_get_route_policy(const char *method, const char *path) {
    Span id;
    const Route *route = find_route(method, path, &id);
    // A body must not turn a 404 or a 405 into a 413.
    if (!route)
        return (RoutePolicy){.pattern = "unknown",
                             .queue_class = QUEUE_INLINE,
                             .max_body_bytes = MAX_SMALL_BODY_BYTES};
    return (RoutePolicy){
        .pattern = route->pattern,
        .queue_class = route->queue_class,
        .is_public = route->flags & ROUTE_PUBLIC,
        .max_body_bytes = route->max_body_bytes ? route->max_body_bytes : MAX_SMALL_BODY_BYTES,
        .ordering_key_length = route->flags & ROUTE_ORDERED ? id.start + id.length : 0};
}

static void reject_unrouted(RequestContext *context) {
    Buffer methods = {};
    for (const Route *route = ROUTES; route->method; route++) {
        Span id;
        if (!matches_path(route->pattern, context->request->path, &id))
            continue;
        buffer_append_text(&methods, methods.size ? ", " : "");
        buffer_append_text(&methods,
                           strcmp(route->method, "GET") == 0 ? "GET, HEAD" : route->method);
    }
    const char *allowed = buffer_get_string(&methods);
    if (!allowed) {
        problem_raise_out_of_memory(&context->problem);
    } else if (*allowed) {
        response_add_header(context->response, "Allow", "%s", allowed);
        problem_raise(&context->problem, (ErrorCode){405, "method_not_allowed"}, "",
                      "This path does not take %.16s. Use one of: %s.", context->request->method,
                      allowed);
    } else {
        problem_raise(&context->problem, (ErrorCode){404, "unknown_path"}, "",
                      "There is nothing at '%.200s'. GET /openapi.yaml lists the paths.",
                      context->request->path);
    }
    buffer_free(&methods);
}

void api_handle(Api *api, const Request *request, Response *response) {
    RequestContext context;
    request_begin(&context, &api->config, api->maps, request, response);
    Span id;
    const Route *route = find_route(request->method, request->path, &id);
    if (!route) {
        reject_unrouted(&context);
    } else if (id.length > 0 && !text_is_id(request->path + id.start, id.length)) {
        problem_raise(&context.problem, (ErrorCode){422, "invalid_id"}, "",
                      "The id in the path must be " ID_RULE ".");
    } else {
        memcpy(context.id, request->path + id.start, id.length);
        route->handler(&context);
    }
    request_end(&context);
}

void api_write_problem(Response *response, unsigned status, const char *code, const char *detail) {
    Problem problem = {};
    problem_raise(&problem, (ErrorCode){status, code}, "", "%s", detail);
    *response = (Response){};
    problem_respond(&problem, response);
}
