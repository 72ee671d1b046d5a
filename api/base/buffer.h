// A growable byte array. A zeroed Buffer is empty. After a failed allocation, appending does
// nothing, so one check of `failed` at the end is sufficient.
#pragma once

#include <stddef.h>

typedef struct {
    char *data; // from malloc; not NUL-terminated
    size_t size, capacity;
    bool failed;
} Buffer;

// Returns the address at which `byte_count` more bytes may be written, or nullptr. The caller adds
// the number that it wrote to `size`.
char *buffer_reserve(Buffer *buffer, size_t byte_count);

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(Buffer *buffer, const char *text);

// Returns the contents as a C string that is valid until the next append, or nullptr if `failed`.
const char *buffer_get_string(Buffer *buffer);

void buffer_free(Buffer *buffer);
