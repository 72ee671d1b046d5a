#include "server/report/metrics.h"

#include "server/version.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <uv.h>

constexpr double bucket_bounds[] = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                    0.1,    0.25,  0.5,    1,     2.5,  10,    60};

constexpr size_t BUCKET_COUNT = sizeof bucket_bounds / sizeof *bucket_bounds;
constexpr size_t MAX_ROUTES = 256; // pairs of a method and a route
constexpr size_t MAX_OUTCOMES = 16;

// The counter for one HTTP status or one localization status.
typedef struct {
    unsigned status;
    const char *localization_status;
    uint64_t count;
} Outcome;

typedef struct {
    const char *method, *route;
    Outcome statuses[MAX_OUTCOMES], localization_statuses[MAX_OUTCOMES];
    uint64_t bucket_counts[BUCKET_COUNT], count;
    double seconds;
} Route;

struct Metrics {
    pthread_mutex_t lock;
    size_t route_count;
    Route routes[MAX_ROUTES];
};

Metrics *metrics_create(void) {
    Metrics *metrics = calloc(1, sizeof *metrics);
    if (metrics)
        pthread_mutex_init(&metrics->lock, nullptr);
    return metrics;
}

void metrics_destroy(Metrics *metrics) {
    if (metrics)
        pthread_mutex_destroy(&metrics->lock);
    free(metrics);
}

static Route *find_route(Metrics *metrics, const RequestMetrics *completed) {
    Route *route = metrics->routes;
    for (; route < metrics->routes + metrics->route_count; route++)
        if (strcmp(route->route, completed->route) == 0 &&
            strcmp(route->method, completed->method) == 0)
            return route;
    if (metrics->route_count == MAX_ROUTES)
        return nullptr;
    metrics->route_count++;
    *route = (Route){.method = completed->method, .route = completed->route};
    return route;
}

static void count_outcome(Outcome outcomes[MAX_OUTCOMES], unsigned status,
                          const char *localization_status) {
    for (Outcome *slot = outcomes; slot < outcomes + MAX_OUTCOMES; slot++)
        if (!slot->count || (slot->status == status &&
                             strcmp(slot->localization_status, localization_status) == 0)) {
            *slot = (Outcome){status, localization_status, slot->count + 1};
            return;
        }
}

void metrics_count(Metrics *metrics, const RequestMetrics *completed) {
    pthread_mutex_lock(&metrics->lock);
    Route *route = find_route(metrics, completed);
    if (route) {
        count_outcome(route->statuses, completed->status, "");
        if (completed->localization_status)
            count_outcome(route->localization_statuses, 0, completed->localization_status);
        for (size_t i = 0; i < BUCKET_COUNT; i++)
            route->bucket_counts[i] += completed->seconds <= bucket_bounds[i];
        route->count++;
        route->seconds += completed->seconds;
    }
    pthread_mutex_unlock(&metrics->lock);
}

#define ROUTE_LABELS "{method=\"%s\",route=\"%s\""
#define DURATION "relocd_request_duration_seconds"

static void print_metadata(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_metric(FILE *out, const char *name, const char *type, const char *help,
                         double value) {
    print_metadata(out, name, type, help);
    fprintf(out, "%s %.15g\n", name, value);
}

static void print_durations(FILE *out, const Route *route) {
    const char *method = route->method, *path = route->route;
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        fprintf(out, DURATION "_bucket" ROUTE_LABELS ",le=\"%g\"} %" PRIu64 "\n", method, path,
                bucket_bounds[i], route->bucket_counts[i]);
    fprintf(out, DURATION "_bucket" ROUTE_LABELS ",le=\"+Inf\"} %" PRIu64 "\n", method, path,
            route->count);
    fprintf(out, DURATION "_sum" ROUTE_LABELS "} %.6f\n", method, path, route->seconds);
    fprintf(out, DURATION "_count" ROUTE_LABELS "} %" PRIu64 "\n", method, path, route->count);
}

static void print_routes(FILE *out, const Route *first, const Route *end) {
    print_metadata(out, "relocd_requests_total", "counter", "Requests that have ended.");
    for (const Route *route = first; route < end; route++)
        for (size_t i = 0; i < MAX_OUTCOMES && route->statuses[i].count; i++)
            fprintf(out, "relocd_requests_total" ROUTE_LABELS ",status=\"%u\"} %" PRIu64 "\n",
                    route->method, route->route, route->statuses[i].status,
                    route->statuses[i].count);
    print_metadata(out, "relocd_verdicts_total", "counter", "Answers that carried a verdict.");
    for (const Route *route = first; route < end; route++)
        for (size_t i = 0; i < MAX_OUTCOMES && route->localization_statuses[i].count; i++)
            fprintf(out, "relocd_verdicts_total" ROUTE_LABELS ",verdict=\"%s\"} %" PRIu64 "\n",
                    route->method, route->route,
                    route->localization_statuses[i].localization_status,
                    route->localization_statuses[i].count);
    print_metadata(out, DURATION, "histogram",
                   "From a request's headers to its answer's last byte.");
    for (const Route *route = first; route < end; route++)
        print_durations(out, route);
}

static void print_class_gauge(FILE *out, const char *name, const char *help, size_t quick,
                              size_t heavy) {
    print_metadata(out, name, "gauge", help);
    fprintf(out, "%s{lane=\"quick\"} %zu\n%s{lane=\"heavy\"} %zu\n", name, quick, name, heavy);
}

static void print_gauges(FILE *out, const Gauges *now) {
    print_class_gauge(out, "relocd_queue_waiting", "Requests that wait for a worker.",
                      now->classes[QUEUE_QUICK].waiting, now->classes[QUEUE_HEAVY].waiting);
    print_class_gauge(out, "relocd_queue_running", "Requests that a worker is on.",
                      now->classes[QUEUE_QUICK].running, now->classes[QUEUE_HEAVY].running);
    print_class_gauge(out, "relocd_body_bytes", "Memory set aside for large request bodies.",
                      now->classes[QUEUE_QUICK].bytes, now->classes[QUEUE_HEAVY].bytes);
    print_metric(out, "relocd_connections", "gauge", "Open connections.", (double)now->connections);
    print_metric(out, "relocd_threads", "gauge", "Cores to compute on.", (double)now->threads);
    print_metric(out, "relocd_map_cache_bytes", "gauge", "Memory of the prepared maps.",
                 (double)now->cache.map_bytes);
    print_metric(out, "relocd_map_cache_maps", "gauge", "Prepared maps.", (double)now->cache.maps);
    print_metric(out, "relocd_map_cache_hits_total", "counter", "Uses of a map that was ready.",
                 (double)now->cache.map_hits);
    print_metric(out, "relocd_map_cache_misses_total", "counter", "Maps prepared from the store.",
                 (double)now->cache.map_misses);
}

static void print_process(FILE *out) {
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    print_metric(out, "process_resident_memory_bytes", "gauge", "Resident memory.",
                 (double)resident);
    print_metric(out, "process_cpu_seconds_total", "counter", "CPU time of all threads.",
                 (double)clock() / CLOCKS_PER_SEC);
    print_metadata(out, "relocd_build_info", "gauge", "The version, as a label.");
    fputs("relocd_build_info{version=\"" RELOCD_VERSION "\"} 1\n", out);
}

char *metrics_print(Metrics *metrics, const Gauges *gauges) {
    char *text = nullptr;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return nullptr;
    pthread_mutex_lock(&metrics->lock);
    print_routes(out, metrics->routes, metrics->routes + metrics->route_count);
    pthread_mutex_unlock(&metrics->lock);
    print_gauges(out, gauges);
    print_process(out);
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return nullptr;
}
