// One client connection and its timeouts.
#pragma once

#include "server/http/exchange.h"

typedef struct Client {
    int socket;
    uint64_t idle_since_ns;
    Exchange exchange;
    LIST_ENTRY(Client) link;
} Client;

// Drops a slow client, which libmicrohttpd's idle timeout does not detect, and cancels the job of a
// disconnected one. It is called periodically, so it adds no cost to a request.
void client_inspect(Client *client, uint64_t now_ns, uint64_t timeout_ns);

void client_cancel_job(Client *client);

// Makes libmicrohttpd see the connection as closed.
void client_drop(Client *client);
