#include "server/http/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

constexpr uint64_t LINGER_MS = 10000;

static void on_closed(uv_handle_t *handle) {
    DrainingSocket *slot = handle->data;
    close(slot->socket);
    slot->deadline_ms = 0;
}

static void close_slot(DrainingSocket *slot) {
    if (!uv_is_closing((uv_handle_t *)&slot->poll))
        uv_close((uv_handle_t *)&slot->poll, on_closed);
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)events;
    DrainingSocket *slot = poll->data;
    char discarded[64 << 10];
    const ssize_t size = recv(slot->socket, discarded, sizeof discarded, MSG_DONTWAIT);
    if (status < 0 || size == 0 || (size < 0 && errno != EAGAIN))
        close_slot(slot);
}

void linger_add(Linger *linger, uv_loop_t *loop, int socket) {
    DrainingSocket *slot = linger->slots;
    while (slot->deadline_ms)
        if (++slot == linger->slots + LINGER_SLOTS)
            return;
    slot->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (slot->socket < 0)
        return;
    if (uv_poll_init(loop, &slot->poll, slot->socket) != 0) {
        close(slot->socket);
        return;
    }
    slot->poll.data = slot;
    slot->deadline_ms = uv_now(loop) + LINGER_MS;
    uv_poll_start(&slot->poll, UV_READABLE, on_readable);
}

void linger_expire(Linger *linger, uint64_t now_ms) {
    for (DrainingSocket *slot = linger->slots; slot < linger->slots + LINGER_SLOTS; slot++)
        if (slot->deadline_ms && slot->deadline_ms <= now_ms)
            close_slot(slot);
}
