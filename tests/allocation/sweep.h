// Fails each allocation of a request in turn. To cover more requests, add a test_*.c to this
// directory that calls sweep_request, as test_requests.c does.
#pragma once

#include <stddef.h>

typedef struct {
    const char *method, *path;
    const char *body; // optional; must have a seed if the response is random
    unsigned status;  // when nothing fails
    size_t body_size; // 0 for text
    const char *content_type;
} Step;

// `setup` ends with a zeroed step, and is replayed on an empty store before each run. Each run must
// give the expected response, or else a 503 that leaves the store unchanged, after which a retry
// must give the expected response. Runs use both warm and cold caches.
void sweep_request(const Step *setup, const Step *request);
