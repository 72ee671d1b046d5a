#include "api/base/buffer.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t INITIAL_CAPACITY = 1024;

char *buffer_reserve(Buffer *buffer, size_t byte_count) {
    if (buffer->failed)
        return nullptr;
    if (!buffer->data || byte_count > buffer->capacity - buffer->size) {
        size_t required = 0;
        const bool overflows = ckd_add(&required, buffer->size, byte_count);
        // Doubling cannot overflow: realloc never grants more than PTRDIFF_MAX bytes.
        const size_t doubled = buffer->capacity ? 2 * buffer->capacity : INITIAL_CAPACITY;
        const size_t capacity = required > doubled ? required : doubled;
        char *data = overflows ? nullptr : realloc(buffer->data, capacity);
        if (!data) {
            buffer->failed = true;
            return nullptr;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    char *end = buffer_reserve(buffer, size);
    if (end && size) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

const char *buffer_get_string(Buffer *buffer) {
    char *end = buffer_reserve(buffer, 1);
    if (!end)
        return nullptr;
    *end = '\0';
    return buffer->data;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){};
}
