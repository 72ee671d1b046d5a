#include "server/http/socket.h"

#include "server/report/log.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef bool (*Attach)(int descriptor, const struct addrinfo *address);

// Returns a socket for the first address of `host` for which `attach` succeeds, or -1.
static int open_socket(const char *host, size_t port, Attach attach, const char *verb) {
    char service[24];
    snprintf(service, sizeof service, "%zu", port);
    struct addrinfo *addresses;
    const int error =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (error) {
        log_error("Cannot find the host %s: %s. Check --host.", host, gai_strerror(error));
        return -1;
    }
    int descriptor = -1;
    for (const struct addrinfo *each = addresses; each && descriptor < 0; each = each->ai_next) {
        descriptor = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (descriptor >= 0 && !attach(descriptor, each)) {
            close(descriptor);
            descriptor = -1;
        }
    }
    if (descriptor < 0)
        log_error("Cannot %s %s port %zu: %s. Check --host and --port.", verb, host, port,
                  strerror(errno));
    freeaddrinfo(addresses);
    return descriptor;
}

static bool attach_listening(int descriptor, const struct addrinfo *address) {
    return setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
           listen(descriptor, SOMAXCONN) == 0;
}

bool socket_listen(const char *host, size_t port, Listener *listener) {
    listener->descriptor = open_socket(host, port, attach_listening, "listen on");
    if (listener->descriptor < 0)
        return false;
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char address[NI_MAXHOST] = "", service[NI_MAXSERV] = "";
    if (getsockname(listener->descriptor, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, address, sizeof address, service,
                    sizeof service, NI_NUMERICHOST | NI_NUMERICSERV);
    listener->port = strtoul(service, nullptr, 10);
    listener->loopback = socket_is_loopback(address);
    return true;
}

bool socket_is_loopback(const char *address) {
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, address, &v4) == 1)
        return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, address, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

// Linux connects a wildcard address to loopback, so the service's own --host is always usable.
static bool attach_connected(int descriptor, const struct addrinfo *address) {
    const struct timeval timeout = {.tv_sec = 4};
    return setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 &&
           setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0 &&
           connect(descriptor, address->ai_addr, address->ai_addrlen) == 0;
}

bool socket_check_ready(const char *host, size_t port) {
    const int descriptor = open_socket(host, port, attach_connected, "reach");
    if (descriptor < 0)
        return false;
    char status[sizeof "HTTP/1.1 200"] = "";
    dprintf(descriptor, "GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    recv(descriptor, status, sizeof status - 1, MSG_WAITALL);
    close(descriptor);
    const bool ready = strcmp(status, "HTTP/1.1 200") == 0;
    if (!ready)
        log_error("The service is not ready: /readyz gave %s.", *status ? status : "no answer");
    return ready;
}
