// Metrics in Prometheus's text format. All functions are thread-safe.
#pragma once

#include "api/api.h"

typedef struct Metrics Metrics;

// All strings are static, so that clients cannot create new series.
typedef struct {
    const char *method, *route;
    const char *localization_status; // or nullptr
    unsigned status;
    double seconds;
} RequestMetrics;

// The current values.
typedef struct {
    struct {
        size_t waiting, running, bytes;
    } classes[QUEUE_CLASS_COUNT];
    size_t connections, threads;
    CacheStats cache;
} Gauges;

// nullptr if out of memory.
Metrics *metrics_create(void);
void metrics_destroy(Metrics *metrics);

void metrics_count(Metrics *metrics, const RequestMetrics *completed);

// The caller frees the text. nullptr if out of memory.
char *metrics_print(Metrics *metrics, const Gauges *gauges);
