// A parser for multipart/form-data (RFC 7578) bodies in memory.
#pragma once

#include "api/base/bytes.h"
#include "api/base/limits.h"
#include "api/base/problem.h"

typedef struct {
    char name[MAX_NAME_LENGTH];          // "" if it has none
    char file_name[MAX_FILE_NAME_BYTES]; // "" if it has none
    Bytes content;                       // points into the body
} Part;

typedef struct {
    Part parts[MAX_MULTIPART_PARTS];
    size_t count;
} Multipart;

// `content_type` may be nullptr.
bool is_multipart(const char *content_type);

bool multipart_parse(const char *content_type, Bytes body, Multipart *multipart, Problem *problem);
