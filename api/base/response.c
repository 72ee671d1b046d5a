#include "api/base/response.h"

#include <stdio.h>
#include <stdlib.h>

void response_add_header(Response *response, const char *name, const char *format, ...) {
    if (response->header_count == RESPONSE_MAX_HEADERS)
        return;
    const size_t index = response->header_count++;
    response->headers[index].name = name;
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not model the va_start of C23.
    (void)vsnprintf(response->headers[index].value, sizeof response->headers[index].value, format,
                    arguments);
    va_end(arguments);
}

void response_set_static_body(Response *response, const char *content_type, const char *body,
                              size_t size) {
    response->content_type = content_type;
    response->body = body;
    response->size = size;
    response->owned = false;
}

void response_move_body(Response *response, const char *content_type, Buffer *body) {
    response_set_static_body(response, content_type, body->data, body->size);
    response->owned = true;
    *body = (Buffer){};
}

void response_free(Response *response) {
    if (response->owned)
        free((void *)response->body);
}
