#include "server/http/access_log.h"

#include "server/report/log.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// nginx's convention for a response that did not reach the client.
constexpr int STATUS_CLIENT_GONE = 499;

static const char *normalize_method(const char *method) {
    static const char *const methods[] = {"POST", "GET", "PUT", "DELETE", "HEAD", "OPTIONS"};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (strcmp(method, methods[i]) == 0)
            return methods[i];
    return "OTHER";
}

static bool is_usable_id(const char *id, size_t capacity) {
    size_t length = 0;
    while (isgraph((unsigned char)id[length]))
        length++;
    return length > 0 && length < capacity && !id[length];
}

// A decoded path may hold any bytes, and a log must be UTF-8.
static void encode_path(const char *path, char *text, size_t capacity) {
    size_t size = 0;
    for (; *path && size + sizeof "%00" <= capacity; path++)
        if (isgraph((unsigned char)*path) && *path != '%')
            text[size++] = *path;
        else
            size += (size_t)snprintf(text + size, capacity - size, "%%%02X", (unsigned char)*path);
    text[size] = '\0';
}

void log_request_start(Exchange *exchange) {
    const Request *request = &exchange->request;
    exchange->start_ns = uv_hrtime();
    exchange->logged_method = normalize_method(request->method);
    encode_path(request->path, exchange->logged_path, sizeof exchange->logged_path);
    const char *given = request->header(request->user_data, "X-Request-Id");
    if (given && is_usable_id(given, sizeof exchange->id))
        snprintf(exchange->id, sizeof exchange->id, "%s", given);
    else
        snprintf(exchange->id, sizeof exchange->id, "%016" PRIx64, exchange->server->next_id++);
}

void log_request_end(const Exchange *exchange, bool delivered) {
    const uint64_t duration_ns = uv_hrtime() - exchange->start_ns;
    const RequestMetrics completed = {
        .method = exchange->logged_method,
        .route = exchange->policy.pattern,
        .localization_status = delivered ? exchange->response.localization_status : nullptr,
        .status = delivered ? exchange->response.status : STATUS_CLIENT_GONE,
        .seconds = (double)duration_ns * 1e-9};
    metrics_count(exchange->server->metrics, &completed);

    LogLine line;
    log_begin(&line, completed.status >= 500 ? "error" : "info", "request");
    log_add_text(&line, "id", exchange->id);
    log_add_text(&line, "method", completed.method);
    log_add_text(&line, "path", exchange->logged_path);
    log_add_count(&line, "status", completed.status);
    log_add_text(&line, "verdict", completed.localization_status);
    log_add_count(&line, "duration_us", duration_ns / 1000);
    if (exchange->started_ns)
        log_add_count(&line, "queued_us", (exchange->started_ns - exchange->queued_ns) / 1000);
    log_add_count(&line, "bytes_in", exchange->received);
    log_add_count(&line, "bytes_out", exchange->response.size);
    log_end(&line);
}
