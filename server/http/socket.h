// The listening socket and the readiness probe. Failures are logged.
#pragma once

#include <stddef.h>

typedef struct {
    int descriptor; // the caller closes it
    size_t port;    // the bound port, also if 0 was requested
    bool loopback;
} Listener;

bool socket_listen(const char *host, size_t port, Listener *listener);

// Whether a service that listens there answers /readyz with 200.
bool socket_check_ready(const char *host, size_t port);

// Whether `address` is a numeric IPv4 or IPv6 address that only this machine can reach.
bool socket_is_loopback(const char *address);
