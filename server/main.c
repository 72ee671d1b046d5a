#include "server/config.h"
#include "server/http/daemon.h"
#include "server/http/socket.h"
#include "server/report/log.h"
#include "server/scan_model_setting.h"
#include "server/store/postgres_store.h"
#include "server/store/sqlite_store.h"
#include "server/system/memory.h"
#include "server/token.h"
#include "server/version.h"

#include <stdlib.h>

constexpr int EXIT_USAGE = 2;

constexpr int stop_signals[] = {SIGTERM, SIGINT};
constexpr size_t STOP_SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals;

typedef struct {
    Config config;
    uv_loop_t loop;
    uv_signal_t signals[STOP_SIGNAL_COUNT];
    Listener listener;
    Store *store;
    char token[TOKEN_CAPACITY];
    Daemon daemon;
} Service;

static char *print_metrics(void *user_data) {
    const Service *service = user_data;
    const ServerContext *server = &service->daemon.server;
    Gauges gauges = {.connections = service->daemon.client_count,
                     .threads = service->config.threads,
                     .cache = api_get_cache_stats(server->api)};
    for (QueueClass queue_class = QUEUE_QUICK; queue_class <= QUEUE_HEAVY; queue_class++) {
        gauges.classes[queue_class].waiting = queue_count_waiting(server->queue, queue_class);
        gauges.classes[queue_class].running = queue_count_running(server->queue, queue_class);
        gauges.classes[queue_class].bytes = server->bodies[queue_class].used_bytes;
    }
    return metrics_print(server->metrics, &gauges);
}

static bool init_server_context(Service *service) {
    const Config *config = &service->config;
    ServerContext *server = &service->daemon.server;
    server->access_control =
        (AccessControl){.token = *service->token ? service->token : nullptr, .host = config->host};
    for (QueueClass queue_class = QUEUE_QUICK; queue_class <= QUEUE_HEAVY; queue_class++)
        server->bodies[queue_class].limit = config->body_memory_mb << 20;
    server->metrics = metrics_create();
    server->queue = queue_create(&service->loop, config->threads, config->queue);
    server->api = api_create(&(ApiConfig){.store = service->store,
                                          .isa = config->isa,
                                          .scan_model = &config->scan_model,
                                          .map_cache_bytes = config->map_cache_mb << 20,
                                          .metrics = print_metrics,
                                          .metrics_user_data = service});
    if (!server->metrics || !server->queue || !server->api) {
        log_error("Cannot start: out of memory or threads.");
        return false;
    }
    if (config->examples && api_add_examples(server->api) != STORE_OK) {
        log_error("Cannot store the example maps.");
        return false;
    }
    return true;
}

static void free_server_context(ServerContext *server) {
    api_destroy(server->api);
    queue_destroy(server->queue);
    metrics_destroy(server->metrics);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    log_notice("Stopping.");
    daemon_stop(handle->data);
}

static void log_listening(const Service *service) {
    const Config *config = &service->config;
    LogLine line;
    log_begin(&line, "info", "listening");
    log_add_text(&line, "host", config->host);
    log_add_count(&line, "port", service->listener.port);
    log_add_text(&line, "version", RELOCD_VERSION);
    log_add_text(&line, "store", config->database ? "postgresql" : config->data);
    log_add_count(&line, "threads", config->threads);
    log_add_text(&line, "isa", relocd_get_isa_name(config->isa));
    char *scan_model = format_scan_model(&config->scan_model);
    if (scan_model)
        log_add_text(&line, "scan_model", scan_model);
    free(scan_model);
    log_end(&line);
}

static bool run_loop(Service *service) {
    service->daemon.client_timeout = (unsigned)service->config.client_timeout;
    if (!daemon_start(&service->daemon, &service->loop, service->listener.descriptor)) {
        log_error("Cannot start the HTTP server.");
        return false;
    }
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++) {
        uv_signal_t *handle = &service->signals[i];
        uv_signal_init(&service->loop, handle);
        handle->data = &service->daemon;
        uv_signal_start(handle, on_signal, stop_signals[i]);
        uv_unref((uv_handle_t *)handle);
    }
    log_listening(service);
    uv_run(&service->loop, UV_RUN_DEFAULT);
    return true;
}

static bool serve(Service *service) {
    const Config *config = &service->config;
    if (uv_loop_init(&service->loop) != 0) {
        log_error("Cannot start the event loop.");
        return false;
    }
    if (!socket_listen(config->host, config->port, &service->listener))
        return false;
    service->store =
        config->database ? postgres_store_open(config->database) : sqlite_store_open(config->data);
    if (!service->store)
        return false;
    const bool succeeded =
        token_find(config, service->listener.loopback, service->store, service->token) &&
        init_server_context(service) && run_loop(service);
    free_server_context(&service->daemon.server);
    service->store->methods->close(service->store);
    return succeeded;
}

int main(int argc, char **argv) {
    // Static, so that the signal handlers stay in place until the process has ended.
    static Service service;
    const Config *config = &service.config;
    if (!config_read(&service.config, argc, argv))
        return EXIT_USAGE;
    if (config->help) {
        config_print_help();
        return EXIT_SUCCESS;
    }
    if (config->version) {
        puts("relocd " RELOCD_VERSION);
        return EXIT_SUCCESS;
    }
    // A closed socket or a file-size limit fails one write, not the process.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (config->check_health)
        return socket_check_ready(config->host, config->port) ? EXIT_SUCCESS : EXIT_FAILURE;
    memory_tune(config->threads);
    return serve(&service) ? EXIT_SUCCESS : EXIT_FAILURE;
}
