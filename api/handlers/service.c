// GET /healthz, /readyz and /metrics
#include "api/base/response.h"
#include "api/handlers/handlers.h"

#include <stdlib.h>

void handle_health(RequestContext *context) {
    static const char body[] = "{\"status\":\"ok\"}";
    response_set_static_body(context->response, "application/json", body, sizeof body - 1);
}

void handle_readiness(RequestContext *context) {
    if (problem_check_store(&context->problem, context->store->methods->ping(context->store)))
        handle_health(context);
}

void handle_metrics(RequestContext *context) {
    const ApiConfig *config = context->config;
    char *text = config->metrics(config->metrics_user_data);
    if (text)
        buffer_append_text(&context->out, text);
    else
        problem_raise_out_of_memory(&context->problem);
    free(text);
    context->response->content_type = "text/plain; version=0.0.4; charset=utf-8";
}
