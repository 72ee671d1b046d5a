#include "server/http/exchange.h"

#include "server/http/access_log.h"
#include "server/system/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A rejected body up to this size is read and discarded, which keeps the connection open.
constexpr size_t MAX_DISCARDED_BYTES = 1 << 20;
// A job above either threshold probably leaves much free memory, which is then released.
constexpr size_t LARGE_JOB_BYTES = 1 << 20;
constexpr uint64_t LONG_JOB_NS = 200'000'000;

static const char *find_header(void *user_data, const char *name) {
    const Exchange *exchange = user_data;
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

static const char *find_query(void *user_data, const char *name) {
    const Exchange *exchange = user_data;
    const char *value = nullptr;
    if (!MHD_lookup_connection_value_n(exchange->connection, MHD_GET_ARGUMENT_KIND, name,
                                       strlen(name), &value, nullptr))
        return nullptr;
    return value ? value : "";
}

static bool is_cancelled(void *user_data) {
    const Exchange *exchange = user_data;
    return exchange->job.cancelled;
}

static void reject_as_overloaded(Exchange *exchange) {
    api_write_problem(&exchange->response, 503, "overloaded",
                      "The service has more work than it can hold. Try again shortly.");
}

static void reject_as_stopping(Exchange *exchange) {
    api_write_problem(
        &exchange->response, 503, "stopping",
        "The service did not start this request, as it is stopping. Try again shortly.");
}

static void reject_as_too_large(Exchange *exchange) {
    char detail[128];
    snprintf(detail, sizeof detail, "The body may be at most %zu bytes on this route. Send less.",
             exchange->policy.max_body_bytes);
    api_write_problem(&exchange->response, 413, "too_large", detail);
}

static size_t get_charged_bytes(const Response *response) {
    return response->owned && response->size > SMALL_BODY_BYTES ? response->size : 0;
}

static bool add_headers(struct MHD_Response *reply, const Exchange *exchange) {
    const Response *response = &exchange->response;
    bool added = MHD_add_response_header(reply, "X-Request-Id", exchange->id);
    if (response->content_type)
        added &= MHD_add_response_header(reply, "Content-Type", response->content_type) &&
                 MHD_add_response_header(reply, "X-Content-Type-Options", "nosniff");
    for (size_t i = 0; i < response->header_count; i++)
        added &=
            MHD_add_response_header(reply, response->headers[i].name, response->headers[i].value);
    if (response->status == 401 && !MHD_get_response_header(reply, "WWW-Authenticate"))
        added &= MHD_add_response_header(reply, "WWW-Authenticate", "Bearer");
    if (exchange->server->stopping)
        added &= MHD_add_response_header(reply, "Connection", "close");
    return added;
}

static enum MHD_Result send_response(Exchange *exchange) {
    const Response *response = &exchange->response;
    body_release(&exchange->body);
    exchange->phase = PHASE_SENDING;
    exchange->responded_ns = uv_hrtime();
    exchange->server->unsent[exchange->policy.queue_class] += get_charged_bytes(response);
    struct MHD_Response *reply = MHD_create_response_from_buffer(
        response->size, (void *)response->body, MHD_RESPMEM_PERSISTENT);
    if (!reply)
        return MHD_NO;
    const bool queued = add_headers(reply, exchange) &&
                        MHD_queue_response(exchange->connection, response->status, reply);
    MHD_destroy_response(reply);
    return queued ? MHD_YES : MHD_NO;
}

static size_t get_content_length(const Exchange *exchange) {
    const char *length = find_header((void *)exchange, "Content-Length");
    return length ? strtoull(length, nullptr, 10) : 0;
}

// Writes an error response if the request can be rejected from its headers.
static void check_headers(Exchange *exchange, size_t length) {
    ServerContext *server = exchange->server;
    const RoutePolicy *policy = &exchange->policy;
    if (!check_access(&server->access_control, &exchange->request, policy->is_public,
                      &exchange->response))
        return;
    if (find_header(exchange, "Transfer-Encoding") && find_header(exchange, "Content-Length"))
        api_write_problem(&exchange->response, 400, "ambiguous_length",
                          "Send either Content-Length or Transfer-Encoding, not both.");
    else if (server->stopping)
        reject_as_stopping(exchange);
    else if (policy->queue_class == QUEUE_INLINE)
        return;
    else if (length > policy->max_body_bytes)
        reject_as_too_large(exchange);
    else if (server->unsent[policy->queue_class] > server->bodies[policy->queue_class].limit ||
             !body_reserve(&exchange->body, length))
        reject_as_overloaded(exchange);
}

static bool discards_body(const Exchange *exchange) {
    return exchange->response.status || exchange->policy.queue_class == QUEUE_INLINE;
}

// Returns whether to respond without reading a discarded body: it is large, its length is
// ambiguous, or the client waits for 100 Continue.
static bool should_respond_early(Exchange *exchange, size_t length) {
    return discards_body(exchange) &&
           (length > MAX_DISCARDED_BYTES || exchange->response.status == 400 ||
            find_header(exchange, "Expect"));
}

enum MHD_Result exchange_begin(Exchange *exchange, ServerContext *server,
                               struct MHD_Connection *connection, const char *method,
                               const char *path) {
    *exchange = (Exchange){
        .server = server,
        .connection = connection,
        .phase = PHASE_RECEIVING,
        .policy = api_get_route_policy(method, path),
        .request = {.method = method,
                    .path = path,
                    .header = find_header,
                    .query = find_query,
                    .cancelled = is_cancelled,
                    .user_data = exchange,
                    .executor = queue_get_executor(server->queue)},
    };
    exchange->body.quota = &server->bodies[exchange->policy.queue_class];
    log_request_start(exchange);
    const size_t length = get_content_length(exchange);
    check_headers(exchange, length);
    return should_respond_early(exchange, length) ? exchange_proceed(exchange) : MHD_YES;
}

enum MHD_Result exchange_receive(Exchange *exchange, const char *bytes, size_t size) {
    const size_t max_body_bytes = exchange->policy.max_body_bytes;
    exchange->received += size;
    // No response can be queued in mid-body, so an endless chunked body closes the connection.
    if (discards_body(exchange))
        return exchange->received <= 2 * max_body_bytes + MAX_DISCARDED_BYTES ? MHD_YES : MHD_NO;
    if (exchange->received > max_body_bytes)
        reject_as_too_large(exchange);
    else if (!body_append(&exchange->body, bytes, size, max_body_bytes))
        reject_as_overloaded(exchange);
    if (exchange->response.status)
        body_release(&exchange->body);
    return MHD_YES;
}

static void handle_request(Exchange *exchange) {
    char empty_body[1] = "";
    Request request = exchange->request;
    request.body = exchange->body.bytes ? exchange->body.bytes : empty_body;
    request.body_size = exchange->body.size;
    api_handle(exchange->server->api, &request, &exchange->response);
}

static void run_job(void *user_data) {
    Exchange *exchange = user_data;
    exchange->started_ns = uv_hrtime();
    handle_request(exchange);
    if (exchange->received > LARGE_JOB_BYTES || uv_hrtime() - exchange->started_ns > LONG_JOB_NS)
        memory_release();
}

static void finish_job(void *user_data, bool ran) {
    Exchange *exchange = user_data;
    if (!ran)
        reject_as_stopping(exchange);
    exchange->phase = PHASE_RESPONDED;
    MHD_resume_connection(exchange->connection);
    exchange->server->resumed = true;
}

static bool submit_job(Exchange *exchange) {
    exchange->queued_ns = uv_hrtime();
    exchange->job = (Job){.queue_class = exchange->policy.queue_class,
                          .key = exchange->request.path,
                          .key_length = exchange->policy.ordering_key_length,
                          .run = run_job,
                          .done = finish_job,
                          .user_data = exchange};
    return queue_submit(exchange->server->queue, &exchange->job);
}

enum MHD_Result exchange_proceed(Exchange *exchange) {
    if (exchange->response.status)
        return send_response(exchange);
    if (exchange->policy.queue_class == QUEUE_INLINE) {
        handle_request(exchange);
    } else if (submit_job(exchange)) {
        exchange->phase = PHASE_WORKING;
        MHD_suspend_connection(exchange->connection);
        return MHD_YES;
    } else {
        reject_as_overloaded(exchange);
    }
    return send_response(exchange);
}

bool exchange_has_unread_body(const Exchange *exchange) {
    return exchange->phase == PHASE_SENDING && exchange->received < get_content_length(exchange);
}

void exchange_end(Exchange *exchange, bool delivered) {
    log_request_end(exchange, delivered && !exchange->abandoned);
    if (exchange->phase == PHASE_SENDING)
        exchange->server->unsent[exchange->policy.queue_class] -=
            get_charged_bytes(&exchange->response);
    body_release(&exchange->body);
    response_free(&exchange->response);
    exchange->phase = PHASE_NONE;
}
