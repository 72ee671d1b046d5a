#include "api/request/context.h"

#include "api/base/response.h"
#include "api/request/problem_response.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

constexpr int DEFAULT_TIMEOUT_MS = 10000;

struct Cleanup {
    Cleanup *next;
    void (*release)(void *resource);
    void *resource;
};

static double get_monotonic_ms(void) {
    struct timespec now = {};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

double request_get_elapsed_ms(const RequestContext *context) {
    return get_monotonic_ms() - context->start_ms;
}

bool request_is_cancelled(const RequestContext *context) {
    const Request *request = context->request;
    return request_get_elapsed_ms(context) >= context->timeout_ms ||
           (request->cancelled && request->cancelled(request->user_data));
}

static bool poll_cancellation(void *context) {
    return request_is_cancelled(context);
}

void request_begin(RequestContext *context, const ApiConfig *config, MapCache *maps,
                   const Request *request, Response *response) {
    *response = (Response){.status = 200, .content_type = "application/json"};
    *context = (RequestContext){
        .config = config,
        .maps = maps,
        .store = config->store,
        .request = request,
        .response = response,
        .library_context = {.isa = config->isa,
                            .scan_model = config->scan_model,
                            .is_cancelled = poll_cancellation,
                            .user_data = context,
                            .executor = request->executor},
        .timeout_ms = DEFAULT_TIMEOUT_MS,
        .start_ms = get_monotonic_ms(),
    };
}

void request_end(RequestContext *context) {
    Response *response = context->response;
    if (context->out.failed)
        problem_raise_out_of_memory(&context->problem);
    if (!request_is_ok(context)) {
        response->localization_status = nullptr;
        problem_respond(&context->problem, response);
    } else if (context->out.size > 0) {
        response_move_body(response, response->content_type, &context->out);
    } else if (!response->body) {
        response->content_type = nullptr;
    }
    while (context->cleanups) {
        Cleanup *cleanup = context->cleanups;
        context->cleanups = cleanup->next;
        cleanup->release(cleanup->resource);
        free(cleanup);
    }
    buffer_free(&context->out);
    document_free(&context->document);
}

Field request_parse_body(RequestContext *context, const char *names) {
    document_parse(&context->document, context->request->body, context->request->body_size,
                   &context->problem);
    const Field body = field_get_root(&context->document);
    if (field_is_present(field_get(body, "msg")))
        field_fail(body, "is a rosbridge envelope; send its `msg` as a member of a request, as in "
                         "{\"perception\": {\"scan\": ...}}");
    field_expect_object(body, names);
    return body;
}

bool request_defer(RequestContext *context, void (*release)(void *resource), void *resource) {
    Cleanup *cleanup = malloc(sizeof *cleanup);
    if (!cleanup) {
        release(resource);
        problem_raise_out_of_memory(&context->problem);
        return false;
    }
    *cleanup = (Cleanup){context->cleanups, release, resource};
    context->cleanups = cleanup;
    return true;
}

void *request_allocate(RequestContext *context, size_t count, size_t size) {
    if (!request_is_ok(context))
        return nullptr;
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        problem_raise_out_of_memory(&context->problem);
        return nullptr;
    }
    return request_defer(context, free, memory) ? memory : nullptr;
}

const char *request_get_header(const RequestContext *context, const char *name) {
    const Request *request = context->request;
    return request->header ? request->header(request->user_data, name) : nullptr;
}

const char *request_get_query(const RequestContext *context, const char *name) {
    const Request *request = context->request;
    return request->query ? request->query(request->user_data, name) : nullptr;
}

size_t request_get_query_integer(RequestContext *context, const char *name, size_t low, size_t high,
                                 size_t default_value) {
    const char *text = request_get_query(context, name);
    if (!text)
        return default_value;
    char *end = nullptr;
    const unsigned long long value = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && *end == '\0' && value >= low && value <= high)
        return (size_t)value;
    problem_raise(&context->problem, ERROR_INVALID_QUERY, "",
                  "The query's `%s` must be a whole number from %zu to %zu.", name, low, high);
    return default_value;
}
