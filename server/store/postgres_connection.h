// One connection to PostgreSQL, for one thread at a time.
#pragma once

#include "server/store/postgres_pool.h"

typedef struct {
    PGconn *handle;    // nullptr while closed
    uint32_t prepared; // a bit for each slot
} PostgresConnection;

// On false, `error` contains the reason.
bool postgres_connection_open(PostgresConnection *connection, const char *url, char *error,
                              size_t capacity);
void postgres_connection_close(PostgresConnection *connection);

// False also if the server has closed the connection since its last use.
bool postgres_connection_is_open(const PostgresConnection *connection);

// Like the pool's functions. They close `connection` if it is no longer usable.
StoreStatus postgres_connection_run_query(PostgresConnection *connection,
                                          const PostgresQuery *query, PGresult **result);
StoreStatus postgres_connection_run_script(PostgresConnection *connection, const char *sql,
                                           PGresult **result);
