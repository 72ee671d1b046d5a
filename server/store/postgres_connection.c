#include "server/store/postgres_connection.h"

#include "server/report/log.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

// A server that sends nothing for this long is treated as unavailable.
constexpr int RESPONSE_TIMEOUT_MS = 15000;
// libpq's buffers never shrink, so a connection is closed after a transfer of this size.
constexpr int LARGE_BYTES = 8 << 20;

void postgres_connection_close(PostgresConnection *connection) {
    PQfinish(connection->handle);
    *connection = (PostgresConnection){};
}

bool postgres_connection_is_open(const PostgresConnection *connection) {
    // An idle connection is readable only if the server has closed it.
    struct pollfd watch = {.fd = PQsocket(connection->handle), .events = POLLIN};
    return connection->handle && poll(&watch, 1, 0) == 0;
}

static bool await_result(PGconn *handle) {
    for (;;) {
        const int unsent = PQflush(handle);
        if (unsent < 0)
            return false;
        if (!unsent && !PQisBusy(handle))
            return true;
        struct pollfd watch = {PQsocket(handle), unsent ? POLLIN | POLLOUT : POLLIN, 0};
        const int ready = poll(&watch, 1, RESPONSE_TIMEOUT_MS);
        if (ready == 0 || (ready < 0 && errno != EINTR) || !PQconsumeInput(handle))
            return false;
    }
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static StoreStatus convert_status(const PGresult *result) {
    if (PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK)
        return STORE_OK;
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (!state)
        return STORE_UNAVAILABLE;
    if (starts_with(state, "23503")) // foreign key violation
        return STORE_CONFLICT;
    if (starts_with(state, "53")) // insufficient resources
        return STORE_FULL;
    // A lost connection, a deadlock, a shutdown, or a primary that has become a standby.
    if (starts_with(state, "08") || starts_with(state, "40") || starts_with(state, "57") ||
        starts_with(state, "25006"))
        return STORE_UNAVAILABLE;
    return STORE_FAILED;
}

// Reads all pending results. On success, returns the last one in `*result`.
static StoreStatus collect_results(PostgresConnection *connection, bool sent, PGresult **result) {
    PGresult *last = nullptr, *next;
    bool alive = sent;
    while (alive && (alive = await_result(connection->handle)) &&
           (next = PQgetResult(connection->handle))) {
        PQclear(last);
        last = next;
    }
    const StoreStatus status = alive ? convert_status(last) : STORE_UNAVAILABLE;
    if (status != STORE_OK && status != STORE_CONFLICT) {
        // The details of an error may quote a row, so only its first line is logged.
        const char *message = PQerrorMessage(connection->handle);
        message = *message ? message : "no answer";
        log_error("PostgreSQL: %.*s", (int)strcspn(message, "\n"), message);
    }
    if (status == STORE_UNAVAILABLE || (last && PQresultMemorySize(last) > (size_t)LARGE_BYTES))
        postgres_connection_close(connection);
    if (status == STORE_OK && result)
        *result = last;
    else
        PQclear(last);
    return status;
}

StoreStatus postgres_connection_run_script(PostgresConnection *connection, const char *sql,
                                           PGresult **result) {
    return collect_results(connection, PQsendQuery(connection->handle, sql), result);
}

StoreStatus postgres_connection_run_query(PostgresConnection *connection,
                                          const PostgresQuery *query, PGresult **result) {
    char name[16];
    snprintf(name, sizeof name, "relocd%u", query->slot);
    if (!(connection->prepared >> query->slot & 1)) {
        const StoreStatus status = collect_results(
            connection, PQsendPrepare(connection->handle, name, query->sql, 0, nullptr), nullptr);
        if (status != STORE_OK)
            return status;
        connection->prepared |= 1U << query->slot;
    }
    int formats[POSTGRES_MAX_VALUES];
    bool large = false;
    for (size_t i = 0; i < POSTGRES_MAX_VALUES; i++) {
        formats[i] = query->binary_sizes[i] > 0;
        large |= query->binary_sizes[i] > LARGE_BYTES;
    }
    const bool sent = PQsendQueryPrepared(connection->handle, name, query->count, query->values,
                                          query->binary_sizes, formats, 1);
    const StoreStatus status = collect_results(connection, sent, result);
    if (large)
        postgres_connection_close(connection);
    return status;
}

static void ignore_notice(void *user_data, const char *message) {
    (void)user_data, (void)message;
}

// What the store relies on, whatever the server's defaults are.
constexpr char session_settings[] = "SET default_transaction_isolation = 'read committed';"
                                    "SELECT set_config('synchronous_commit', 'on', false)"
                                    " WHERE current_setting('synchronous_commit') = 'off'";

bool postgres_connection_open(PostgresConnection *connection, const char *url, char *error,
                              size_t capacity) {
    // The URL overrides what comes before it.
    const char *const names[] = {"connect_timeout", "fallback_application_name", "dbname",
                                 "client_encoding", nullptr};
    const char *const values[] = {"3", "relocd", url, "UTF8", nullptr};
    *connection = (PostgresConnection){.handle = PQconnectdbParams(names, values, true)};
    if (PQstatus(connection->handle) != CONNECTION_OK ||
        PQsetnonblocking(connection->handle, true) != 0) {
        const char *message = PQerrorMessage(connection->handle);
        snprintf(error, capacity, "%.*s", (int)strcspn(message, "\n"), message);
        postgres_connection_close(connection);
        return false;
    }
    PQsetNoticeProcessor(connection->handle, ignore_notice, nullptr);
    if (postgres_connection_run_script(connection, session_settings, nullptr) == STORE_OK)
        return true;
    snprintf(error, capacity, "the session could not be set up");
    postgres_connection_close(connection);
    return false;
}
