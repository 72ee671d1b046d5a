#include "api/maps/lookup.h"

static void release_reference(void *reference) {
    map_cache_release(reference);
}

void reject_unknown_map(RequestContext *context, const char *id, const char *pointer) {
    problem_raise(&context->problem, (ErrorCode){404, "unknown_map"}, pointer,
                  "There is no map '%s'. GET /v1/maps lists them, and PUT /v1/maps/%s adds one.",
                  id, id);
}

MapReference acquire_map(RequestContext *context, const char *id, const char *pointer) {
    MapReference *reference =
        request_is_ok(context) ? map_cache_acquire(context->maps, id, &context->problem) : nullptr;
    if (!reference)
        reject_unknown_map(context, id, pointer);
    return reference && request_defer(context, release_reference, reference) ? *reference
                                                                             : (MapReference){};
}
