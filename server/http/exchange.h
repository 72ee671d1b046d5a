// One request, from its headers to the last byte of its response. Runs on the loop's thread.
#pragma once

#include "server/http/access_control.h"
#include "server/http/body.h"
#include "server/report/metrics.h"
#include "server/work/queue.h"

#include <microhttpd.h>

// The state that all exchanges share.
typedef struct {
    Api *api;
    Queue *queue;
    Metrics *metrics;
    AccessControl access_control;
    MemoryQuota bodies[QUEUE_CLASS_COUNT];
    size_t unsent[QUEUE_CLASS_COUNT]; // bytes of large responses that clients have not read
    uint64_t next_id;
    bool stopping;
    bool resumed; // a connection has been resumed since libmicrohttpd last ran
} ServerContext;

typedef enum {
    PHASE_NONE, // between requests, or amid the headers
    PHASE_RECEIVING,
    PHASE_WORKING, // the connection is suspended
    PHASE_RESPONDED,
    PHASE_SENDING,
} Phase;

typedef struct {
    ServerContext *server;
    struct MHD_Connection *connection;
    Phase phase;
    RoutePolicy policy;
    Request request;
    Body body;
    Job job;
    Response response; // a status before the handler runs is a rejection, which discards the body
    size_t received;
    uint64_t start_ns, queued_ns, started_ns, responded_ns;
    bool abandoned; // the client disconnected before the response was ready
    char id[65], logged_path[256];
    const char *logged_method;
} Exchange;

// Each returns the result for libmicrohttpd's access handler.
enum MHD_Result exchange_begin(Exchange *exchange, ServerContext *server,
                               struct MHD_Connection *connection, const char *method,
                               const char *path);
enum MHD_Result exchange_receive(Exchange *exchange, const char *bytes, size_t size);
// Called when the body is complete, and again when the connection has been resumed.
enum MHD_Result exchange_proceed(Exchange *exchange);

// Returns whether the response was sent before the whole body was received.
bool exchange_has_unread_body(const Exchange *exchange);

void exchange_end(Exchange *exchange, bool delivered);
