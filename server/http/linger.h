// Closing a socket with unread bytes resets it, so a client that is still sending never receives
// the error response. Such sockets are therefore drained for a limited time before they are closed.
#pragma once

#include <stddef.h>
#include <uv.h>

constexpr size_t LINGER_SLOTS = 16;

typedef struct {
    uv_poll_t poll;
    int socket;
    uint64_t deadline_ms; // 0 while the slot is free
} DrainingSocket;

// Must be zeroed initially.
typedef struct {
    DrainingSocket slots[LINGER_SLOTS];
} Linger;

// Duplicates and drains `socket`, if there is a free slot.
void linger_add(Linger *linger, uv_loop_t *loop, int socket);

// Closes the sockets whose deadline is at or before `now_ms`.
void linger_expire(Linger *linger, uint64_t now_ms);
