#include "server/http/client.h"

#include <poll.h>

// A request or response body extends the timeout by one second per 64 kB.
constexpr uint64_t NS_PER_BYTE = 1'000'000'000 / (64 << 10);
// A half-closed connection resembles a disconnect, so no job is cancelled before this delay.
constexpr uint64_t HALF_CLOSE_GRACE_NS = 100'000'000;

static bool has_hung_up(const Client *client) {
    struct pollfd watch = {.fd = client->socket, .events = POLLRDHUP};
    return poll(&watch, 1, 0) > 0;
}

// The time from which the timeout runs.
static uint64_t get_timeout_start_ns(const Client *client) {
    const Exchange *exchange = &client->exchange;
    if (exchange->phase == PHASE_RECEIVING)
        return exchange->start_ns + exchange->received * NS_PER_BYTE;
    if (exchange->phase == PHASE_SENDING)
        return exchange->responded_ns + exchange->response.size * NS_PER_BYTE;
    return client->idle_since_ns;
}

void client_inspect(Client *client, uint64_t now_ns, uint64_t timeout_ns) {
    Exchange *exchange = &client->exchange;
    if (exchange->phase == PHASE_WORKING) {
        if (now_ns > exchange->queued_ns + HALF_CLOSE_GRACE_NS && has_hung_up(client)) {
            exchange->abandoned = true;
            client_cancel_job(client);
        }
    } else if (exchange->phase != PHASE_RESPONDED &&
               now_ns > get_timeout_start_ns(client) + timeout_ns) {
        client_drop(client);
    }
}

void client_cancel_job(Client *client) {
    if (client->exchange.phase == PHASE_WORKING)
        queue_cancel(&client->exchange.job);
}

void client_drop(Client *client) {
    shutdown(client->socket, SHUT_RDWR);
}
