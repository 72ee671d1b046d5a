// Setters for a Response.
#pragma once

#include "api/base/buffer.h"
#include "api/base/http.h"
#include "api/base/problem.h"

// `name` must be static. Headers beyond RESPONSE_MAX_HEADERS are dropped.
PRINTF_LIKE(3, 4)
void response_add_header(Response *response, const char *name, const char *format, ...);

// Moves the bytes out of `body`, which is left empty.
void response_move_body(Response *response, const char *content_type, Buffer *body);

// `body` must have static storage duration.
void response_set_static_body(Response *response, const char *content_type, const char *body,
                              size_t size);
