#include "server/http/body.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static size_t get_charged_bytes(size_t capacity) {
    return capacity > SMALL_BODY_BYTES ? capacity : 0;
}

bool body_reserve(Body *body, size_t capacity) {
    MemoryQuota *quota = body->quota;
    const size_t other_bytes = quota->used_bytes - get_charged_bytes(body->capacity);
    const size_t charge = get_charged_bytes(capacity);
    if (charge && other_bytes && other_bytes + charge > quota->limit)
        return false;
    size_t allocation_size = 0;
    char *bytes =
        ckd_add(&allocation_size, capacity, 1) ? nullptr : realloc(body->bytes, allocation_size);
    if (!bytes)
        return false;
    bytes[body->size] = '\0';
    body->bytes = bytes;
    body->capacity = capacity;
    quota->used_bytes = other_bytes + charge;
    return true;
}

bool body_append(Body *body, const char *bytes, size_t size, size_t max_size) {
    size_t total = 0;
    if (ckd_add(&total, body->size, size))
        return false;
    if (total > body->capacity && !body_reserve(body, MAX(total, MIN(2 * total, max_size))))
        return false;
    memcpy(body->bytes + body->size, bytes, size);
    body->bytes[total] = '\0';
    body->size = total;
    return true;
}

void body_release(Body *body) {
    if (body->quota)
        body->quota->used_bytes -= get_charged_bytes(body->capacity);
    free(body->bytes);
    *body = (Body){};
}
