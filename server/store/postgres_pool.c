#include "server/store/postgres_pool.h"

#include "server/report/log.h"
#include "server/store/postgres_connection.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

constexpr int MAX_CONNECTIONS = 12;
// During an outage, one thread at a time reconnects at this interval, and the others fail
// immediately.
constexpr uint64_t RETRY_INTERVAL_NS = 200'000'000;

struct PostgresPool {
    const char *url;
    pthread_mutex_t lock;
    pthread_cond_t returned;
    PostgresConnection idle[MAX_CONNECTIONS]; // a stack, so that few are ever opened
    size_t idle_count;
    bool down;
    uint64_t retry_at_ns;
};

// libpq's error messages would expose a password that contains an unescaped / or @.
static bool is_well_formed(const char *url) {
    PQconninfoOption *options = PQconninfoParse(url, nullptr);
    bool is_valid = options != nullptr;
    for (const PQconninfoOption *option = options; is_valid && option->keyword; option++) {
        const char *value = option->val ? option->val : "";
        if (strcmp(option->keyword, "port") == 0)
            is_valid = value[strspn(value, "0123456789,")] == '\0';
        else if (strcmp(option->keyword, "host") == 0 || strcmp(option->keyword, "dbname") == 0)
            is_valid = !strchr(value, '@');
    }
    PQconninfoFree(options);
    return is_valid;
}

PostgresPool *postgres_pool_create(const char *url) {
    if (!is_well_formed(url)) {
        log_error("--database must be a URL such as postgresql://user:password@host:5432/name, "
                  "with any special characters percent-encoded.");
        return nullptr;
    }
    PostgresPool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        log_error("Cannot open the store: out of memory.");
        return nullptr;
    }
    pool->url = url;
    pool->idle_count = MAX_CONNECTIONS;
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->returned, nullptr);
    return pool;
}

void postgres_pool_destroy(PostgresPool *pool) {
    for (size_t i = 0; i < pool->idle_count; i++)
        postgres_connection_close(&pool->idle[i]);
    pthread_cond_destroy(&pool->returned);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static bool may_connect(PostgresPool *pool) {
    pthread_mutex_lock(&pool->lock);
    const bool may = !pool->down || uv_hrtime() >= pool->retry_at_ns;
    if (may)
        pool->retry_at_ns = UINT64_MAX;
    pthread_mutex_unlock(&pool->lock);
    return may;
}

static void reconnect(PostgresPool *pool, PostgresConnection *connection) {
    postgres_connection_close(connection);
    if (!may_connect(pool))
        return;
    char error[512];
    const bool down = !postgres_connection_open(connection, pool->url, error, sizeof error);
    pthread_mutex_lock(&pool->lock);
    const bool was_down = pool->down;
    pool->down = down;
    pool->retry_at_ns = uv_hrtime() + RETRY_INTERVAL_NS;
    pthread_mutex_unlock(&pool->lock);
    if (down && !was_down)
        log_error("Cannot reach PostgreSQL: %s", error);
    else if (was_down && !down)
        log_notice("PostgreSQL is back.");
}

// The result is closed if the database is unreachable.
static PostgresConnection acquire_connection(PostgresPool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (!pool->idle_count)
        pthread_cond_wait(&pool->returned, &pool->lock);
    PostgresConnection connection = pool->idle[--pool->idle_count];
    pthread_mutex_unlock(&pool->lock);
    if (!postgres_connection_is_open(&connection))
        reconnect(pool, &connection);
    return connection;
}

static void release_connection(PostgresPool *pool, PostgresConnection connection) {
    pthread_mutex_lock(&pool->lock);
    // A closed connection goes to the bottom of the stack.
    size_t index = pool->idle_count++;
    for (; !connection.handle && index > 0; index--)
        pool->idle[index] = pool->idle[index - 1];
    pool->idle[index] = connection;
    pthread_cond_signal(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
}

StoreStatus postgres_pool_run_query(PostgresPool *pool, const PostgresQuery *query,
                                    PGresult **result) {
    PostgresConnection connection = acquire_connection(pool);
    const StoreStatus status = connection.handle
                                   ? postgres_connection_run_query(&connection, query, result)
                                   : STORE_UNAVAILABLE;
    release_connection(pool, connection);
    return status;
}

StoreStatus postgres_pool_run_script(PostgresPool *pool, const char *sql, PGresult **result) {
    PostgresConnection connection = acquire_connection(pool);
    const StoreStatus status = connection.handle
                                   ? postgres_connection_run_script(&connection, sql, result)
                                   : STORE_UNAVAILABLE;
    release_connection(pool, connection);
    return status;
}
