// The configuration of an Api.
#pragma once

#include "api/base/store.h"
#include "core/relocd.h"

typedef struct {
    Store *store; // borrowed
    relocd_isa isa;
    const relocd_scan_model *scan_model; // optional; it outlives the API
    size_t map_cache_bytes;
    // Returns the body of GET /metrics, allocated with malloc. The server owns the counters.
    char *(*metrics)(void *user_data);
    void *metrics_user_data;
} ApiConfig;
