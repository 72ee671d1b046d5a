// libmicrohttpd, driven by a libuv loop.
#pragma once

#include "server/http/client.h"
#include "server/http/linger.h"

typedef struct {
    ServerContext server;
    unsigned client_timeout; // seconds
    atomic_size_t client_count;

    // The remaining members are private, and must be zeroed initially.
    struct MHD_Daemon *mhd;
    LIST_HEAD(, Client) clients;
    Linger linger;
    size_t open_exchanges;
    bool needs_run; // libmicrohttpd has pending work
    uint64_t stopping_since_ms;
    uv_poll_t poll;
    uv_check_t check;
    uv_idle_t idle;
    uv_timer_t timer;
} Daemon;

// Takes ownership of `listener`, and keeps `loop` alive until the daemon has stopped.
bool daemon_start(Daemon *daemon, uv_loop_t *loop, int listener);

// Stops accepting connections, and ends after the open requests. Slow ones are cancelled.
void daemon_stop(Daemon *daemon);
