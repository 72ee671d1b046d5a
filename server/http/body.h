// Request bodies in memory, under a bound on their total.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

// Bodies up to this size are bounded by the connection limit instead, so that ordinary requests
// succeed while uploads exhaust the quota.
constexpr size_t SMALL_BODY_BYTES = 128 << 10;

typedef struct {
    size_t limit; // bytes; a single body may exceed it
    atomic_size_t used_bytes;
} MemoryQuota;

typedef struct {
    MemoryQuota *quota;
    char *bytes; // followed by a NUL
    size_t size, capacity;
} Body;

// These return false if the quota or memory is exhausted.
bool body_reserve(Body *body, size_t capacity);
// `max_size` bounds the capacity that is reserved in advance.
bool body_append(Body *body, const char *bytes, size_t size, size_t max_size);

void body_release(Body *body);
