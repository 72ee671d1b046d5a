// An HTTP request and its response, independent of the transport.
#pragma once

#include "core/relocd.h"

typedef struct {
    const char *method;
    const char *path; // percent-decoded, without the query
    char *body;       // followed by a NUL; the API may overwrite it
    size_t body_size;
    // Each of these three callbacks is optional. The first two return nullptr if `name` is absent.
    const char *(*header)(void *user_data, const char *name);
    const char *(*query)(void *user_data, const char *name);
    // Returns true once the client has disconnected or the service is stopping. Thread-safe.
    bool (*cancelled)(void *user_data);
    void *user_data;
    relocd_executor executor;
} Request;

constexpr size_t RESPONSE_MAX_HEADERS = 4;

typedef struct {
    unsigned status;
    const char *content_type; // nullptr without a body
    const char *body;
    size_t size;
    bool owned; // the body came from malloc
    struct {
        const char *name;
        char value[256];
    } headers[RESPONSE_MAX_HEADERS];
    size_t header_count;
    const char *localization_status; // static text for logs and metrics, or nullptr
} Response;

void response_free(Response *response);
