#include "server/http/daemon.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr int MAX_CONNECTIONS = 4096;
constexpr int RESERVED_DESCRIPTORS = 96; // for the store, the loop and lingering sockets
constexpr uint64_t INSPECTION_INTERVAL_MS = 100;
// After a signal. Both are well within the ten seconds that Docker allows.
constexpr uint64_t CANCEL_AFTER_MS = 2000;
constexpr uint64_t DROP_AFTER_MS = 5000;

static Client *get_client(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static Client *add_client(Daemon *daemon, struct MHD_Connection *connection) {
    const int socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    Client *client = calloc(1, sizeof *client);
    if (!client) {
        shutdown(socket, SHUT_RDWR);
        return nullptr;
    }
    client->socket = socket;
    client->idle_since_ns = uv_hrtime();
    LIST_INSERT_HEAD(&daemon->clients, client, link);
    daemon->client_count++;
    return client;
}

static void on_connection(void *user_data, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode code) {
    Daemon *daemon = user_data;
    Client *client = *slot;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = add_client(daemon, connection);
        return;
    }
    // At its limit of connections, libmicrohttpd listens again only on its next run.
    daemon->needs_run = true;
    if (client) {
        LIST_REMOVE(client, link);
        daemon->client_count--;
        free(client);
    }
}

static enum MHD_Result on_request(void *user_data, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **slot) {
    (void)version;
    Daemon *daemon = user_data;
    Client *client = *slot;
    if (!client) {
        *slot = client = get_client(connection);
        if (!client)
            return MHD_NO;
        daemon->open_exchanges++;
        return exchange_begin(&client->exchange, &daemon->server, connection, method, path);
    }
    const size_t received = *size;
    *size = 0;
    return received ? exchange_receive(&client->exchange, bytes, received)
                    : exchange_proceed(&client->exchange);
}

static void on_request_end(void *user_data, struct MHD_Connection *connection, void **slot,
                           enum MHD_RequestTerminationCode code) {
    (void)connection;
    Daemon *daemon = user_data;
    Client *client = *slot;
    if (!client)
        return;
    const bool delivered = code == MHD_REQUEST_TERMINATED_COMPLETED_OK;
    if (delivered && exchange_has_unread_body(&client->exchange))
        linger_add(&daemon->linger, daemon->poll.loop, client->socket);
    exchange_end(&client->exchange, delivered);
    client->idle_since_ns = uv_hrtime();
    daemon->open_exchanges--;
    *slot = nullptr;
}

// Leaves `text` encoded if it contains %00, because a decoded NUL would truncate it.
static size_t unescape(void *user_data, struct MHD_Connection *connection, char *text) {
    (void)user_data, (void)connection;
    return strstr(text, "%00") ? strlen(text) : MHD_http_unescape(text);
}

static void close_daemon(Daemon *daemon) {
    uv_close((uv_handle_t *)&daemon->poll, nullptr);
    uv_close((uv_handle_t *)&daemon->check, nullptr);
    uv_close((uv_handle_t *)&daemon->idle, nullptr);
    uv_close((uv_handle_t *)&daemon->timer, nullptr);
    MHD_stop_daemon(daemon->mhd);
    linger_expire(&daemon->linger, UINT64_MAX);
}

static void on_events(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    Daemon *daemon = poll->data;
    daemon->needs_run = true;
}

// An active idle handle keeps the loop from sleeping.
static void on_idle(uv_idle_t *idle) {
    (void)idle;
}

// Runs once at the end of each loop iteration, however many sockets and jobs became ready.
static void on_loop_iteration(uv_check_t *check) {
    Daemon *daemon = check->data;
    if (daemon->needs_run || daemon->server.resumed) {
        daemon->needs_run = daemon->server.resumed = false;
        MHD_run(daemon->mhd);
        // A nonzero timeout is handled by the next inspection.
        MHD_UNSIGNED_LONG_LONG timeout;
        daemon->needs_run |= MHD_get_timeout(daemon->mhd, &timeout) == MHD_YES && timeout == 0;
    }
    if (daemon->server.stopping && !daemon->open_exchanges)
        close_daemon(daemon);
    else if (daemon->needs_run)
        uv_idle_start(&daemon->idle, on_idle);
    else
        uv_idle_stop(&daemon->idle);
}

static void on_inspection(uv_timer_t *timer) {
    Daemon *daemon = timer->data;
    const uint64_t now_ms = uv_now(timer->loop), now_ns = uv_hrtime();
    const uint64_t stopping_ms = daemon->server.stopping ? now_ms - daemon->stopping_since_ms : 0;
    Client *client;
    LIST_FOREACH (client, &daemon->clients, link) {
        client_inspect(client, now_ns, daemon->client_timeout * UINT64_C(1000000000));
        if (stopping_ms >= CANCEL_AFTER_MS)
            client_cancel_job(client);
        if (stopping_ms >= DROP_AFTER_MS && client->exchange.phase != PHASE_WORKING)
            client_drop(client);
    }
    linger_expire(&daemon->linger, now_ms);
    daemon->needs_run = true;
    uv_idle_start(&daemon->idle, on_idle);
}

static unsigned configure_connection_limit(void) {
    struct rlimit files = {};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, MAX_CONNECTIONS + RESERVED_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &files);
    return (unsigned)MAX(files.rlim_cur, RESERVED_DESCRIPTORS + 1) - RESERVED_DESCRIPTORS;
}

bool daemon_start(Daemon *daemon, uv_loop_t *loop, int listener) {
    // clang-format off
    daemon->mhd = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr, nullptr, on_request, daemon,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, configure_connection_limit(),
        MHD_OPTION_CONNECTION_TIMEOUT, daemon->client_timeout,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, daemon,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, daemon,
        MHD_OPTION_UNESCAPE_CALLBACK, unescape, nullptr,
        MHD_OPTION_END);
    // clang-format on
    if (!daemon->mhd)
        return false;
    const int events = MHD_get_daemon_info(daemon->mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    if (uv_poll_init(loop, &daemon->poll, events) != 0) {
        MHD_stop_daemon(daemon->mhd);
        return false;
    }
    uv_check_init(loop, &daemon->check);
    uv_idle_init(loop, &daemon->idle);
    uv_timer_init(loop, &daemon->timer);
    daemon->poll.data = daemon->check.data = daemon->timer.data = daemon;
    uv_poll_start(&daemon->poll, UV_READABLE, on_events);
    uv_check_start(&daemon->check, on_loop_iteration);
    uv_timer_start(&daemon->timer, on_inspection, INSPECTION_INTERVAL_MS, INSPECTION_INTERVAL_MS);
    // A random first id makes collisions between replicas improbable.
    uv_random(nullptr, nullptr, &daemon->server.next_id, sizeof daemon->server.next_id, 0, nullptr);
    return true;
}

void daemon_stop(Daemon *daemon) {
    if (daemon->server.stopping)
        return;
    daemon->server.stopping = true;
    daemon->stopping_since_ms = uv_now(daemon->poll.loop);
    close(MHD_quiesce_daemon(daemon->mhd));
}
