// A thread-safe pool of PostgreSQL connections, opened on demand and reopened after an outage.
// Every call has a timeout.
#pragma once

#include "api/base/store.h"

#include <libpq-fe.h>

typedef struct PostgresPool PostgresPool;

constexpr size_t POSTGRES_MAX_VALUES = 8;

typedef struct {
    unsigned slot; // below 32; each connection prepares a slot's statement once
    const char *sql;
    int count;
    const char *values[POSTGRES_MAX_VALUES];
    int binary_sizes[POSTGRES_MAX_VALUES]; // 0 for text
} PostgresQuery;

// Borrows `url`, and does not connect yet. On failure, logs the reason and returns nullptr.
PostgresPool *postgres_pool_create(const char *url);
void postgres_pool_destroy(PostgresPool *pool);

// On STORE_OK the caller clears the result, whose fields are binary. A broken foreign key is
// STORE_CONFLICT, and any other failure is logged.
StoreStatus postgres_pool_run_query(PostgresPool *pool, const PostgresQuery *query,
                                    PGresult **result);

// Runs statements as one transaction. The result is the last one's, as text.
StoreStatus postgres_pool_run_script(PostgresPool *pool, const char *sql, PGresult **result);
