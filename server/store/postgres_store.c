#include "server/store/postgres_store.h"

#include "server/report/log.h"
#include "server/store/postgres_pool.h"

#include <endian.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

constexpr int FORMAT_VERSION = 1;

// A removed record keeps its row, with no summary, to remember its version. A map has a map_key
// only while it exists, so the foreign key settles any race between its removal and a belief on it.
// The advisory lock lets replicas start together.
constexpr char schema[] =
    "SELECT pg_advisory_xact_lock(1917611875);"
    "DO $$ BEGIN IF to_regclass('relocd_settings') IS NULL THEN"
    "  CREATE TABLE relocd_settings (format integer NOT NULL, token text);"
    "  INSERT INTO relocd_settings VALUES (1, NULL);"
    "  CREATE TABLE relocd_records (shelf smallint, id text COLLATE \"C\","
    "    version bigint NOT NULL, map_key text UNIQUE,"
    "    map text REFERENCES relocd_records (map_key), status text, summary text, data bytea,"
    "    PRIMARY KEY (shelf, id)) WITH (fillfactor = 50);"
    "  ALTER TABLE relocd_records ALTER data SET STORAGE EXTERNAL;"
    "END IF; END $$;"
    "SELECT format FROM relocd_settings";

typedef enum { VERSION, GET, INSERT, UPDATE, REMOVE, LIST, COUNT, PING, TOKEN } Statement;

#define WHERE_RECORD_KEY " WHERE shelf = $1 AND id = $2"
#define RECORD_COLUMNS "SELECT id, version, map, status, summary"
#define MAP_KEY "CASE WHEN $1::smallint = 0 THEN $2::text END"

static const struct {
    int count;
    const char *sql;
} statements[] = {
    [VERSION] = {2, "SELECT version, summary IS NOT NULL FROM relocd_records" WHERE_RECORD_KEY},
    [GET] = {2, RECORD_COLUMNS ", data FROM relocd_records" WHERE_RECORD_KEY
                               " AND summary IS NOT NULL"},
    [INSERT] = {7, "INSERT INTO relocd_records VALUES ($1, $2, $3, " MAP_KEY ", $4, $5, $6, $7)"
                   " ON CONFLICT DO NOTHING"},
    [UPDATE] = {8, "UPDATE relocd_records SET version = $3, map_key = " MAP_KEY ", map = $4,"
                   " status = $5, summary = $6, data = $7" WHERE_RECORD_KEY
                   " AND version = $3::bigint - 1 AND (summary IS NOT NULL OR NOT $8)"},
    [REMOVE] = {3, "UPDATE relocd_records SET map_key = NULL, map = NULL, status = NULL,"
                   " summary = NULL, data = NULL" WHERE_RECORD_KEY " AND summary IS NOT NULL"
                   " AND $3::bigint IN (0, version)"},
    [LIST] = {5, RECORD_COLUMNS " FROM relocd_records WHERE shelf = $1 AND id > $2"
                                " AND ($3::text IS NULL OR map = $3)"
                                " AND ($4::text IS NULL OR status = $4)"
                                " AND summary IS NOT NULL ORDER BY id LIMIT $5"},
    [COUNT] = {1, "SELECT count(summary) FROM relocd_records WHERE shelf = $1"},
    [PING] = {0, "SELECT format FROM relocd_settings"},
    [TOKEN] = {1, "UPDATE relocd_settings SET token = coalesce(token, $1) RETURNING token"},
};

typedef struct {
    Store store;
    PostgresPool *pool;
} PostgresStore;

static const char *get_collection_sql_value(Collection collection) {
    return collection == COLLECTION_MAPS ? "0" : "1";
}

static StoreStatus run_statement(Store *store, Statement statement, PostgresQuery query,
                                 PGresult **result) {
    query.slot = statement;
    query.sql = statements[statement].sql;
    query.count = statements[statement].count;
    *result = nullptr;
    return postgres_pool_run_query(((PostgresStore *)store)->pool, &query, result);
}

static int64_t get_integer(const PGresult *result, int row, int column) {
    uint64_t big_endian;
    memcpy(&big_endian, PQgetvalue(result, row, column), sizeof big_endian);
    return (int64_t)be64toh(big_endian);
}

static const char *get_text(const PGresult *result, int row, int column) {
    return PQgetisnull(result, row, column) ? nullptr : PQgetvalue(result, row, column);
}

// Clears the result.
static StoreStatus read_records(PGresult *result, RecordReader read, void *user_data) {
    constexpr int COLUMN_DATA = 5;
    bool accepted = true;
    for (int row = 0; accepted && row < PQntuples(result); row++) {
        Record record = {.id = get_text(result, row, 0),
                         .version = get_integer(result, row, 1),
                         .map = get_text(result, row, 2),
                         .status = get_text(result, row, 3),
                         .summary = get_text(result, row, 4)};
        if (PQnfields(result) > COLUMN_DATA) {
            record.data = PQgetvalue(result, row, COLUMN_DATA);
            record.size = (size_t)PQgetlength(result, row, COLUMN_DATA);
        }
        accepted = read(user_data, &record);
    }
    PQclear(result);
    return accepted ? STORE_OK : STORE_FAILED;
}

// Clears the result.
static bool has_changed_row(PGresult *result) {
    const bool changed = strcmp(PQcmdTuples(result), "0") != 0;
    PQclear(result);
    return changed;
}

static StoreStatus get_version(Store *store, Collection collection, const char *id,
                               int64_t *version, bool *exists) {
    PGresult *result;
    const StoreStatus status = run_statement(
        store, VERSION, (PostgresQuery){.values = {get_collection_sql_value(collection), id}},
        &result);
    const bool known = PQntuples(result) > 0;
    *version = known ? get_integer(result, 0, 0) : 0;
    *exists = known && *PQgetvalue(result, 0, 1);
    PQclear(result);
    return status;
}

static StoreStatus get(Store *store, Collection collection, const char *id, RecordReader read,
                       void *user_data) {
    PGresult *result;
    const StoreStatus status = run_statement(
        store, GET, (PostgresQuery){.values = {get_collection_sql_value(collection), id}}, &result);
    if (PQntuples(result) > 0)
        return read_records(result, read, user_data);
    PQclear(result);
    return status == STORE_OK ? STORE_NOT_FOUND : status;
}

static StoreStatus put(Store *store, Collection collection, const Record *record) {
    if (record->size > INT_MAX)
        return STORE_FULL;
    char version[24];
    snprintf(version, sizeof version, "%" PRId64, record->version);
    const PostgresQuery query = {.values = {get_collection_sql_value(collection), record->id,
                                            version, record->map, record->status, record->summary,
                                            record->size ? record->data : "",
                                            record->must_exist ? "true" : "false"},
                                 .binary_sizes = {[6] = (int)record->size}};
    const bool first = record->version == 1 && !record->must_exist;
    PGresult *result;
    const StoreStatus status = run_statement(store, first ? INSERT : UPDATE, query, &result);
    if (status == STORE_OK)
        return has_changed_row(result) ? STORE_OK : STORE_CONFLICT;
    // STORE_CONFLICT from the pool is a foreign key violation: the belief's map does not exist.
    return status == STORE_CONFLICT ? STORE_NOT_FOUND : status;
}

static StoreStatus remove_record(Store *store, Collection collection, const char *id,
                                 int64_t version) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, version);
    PGresult *result;
    const StoreStatus status = run_statement(
        store, REMOVE,
        (PostgresQuery){.values = {get_collection_sql_value(collection), id, digits}}, &result);
    return status == STORE_OK && !has_changed_row(result) ? STORE_NOT_FOUND : status;
}

static StoreStatus list(Store *store, Collection collection, const ListQuery *listing,
                        RecordReader read, void *user_data) {
    char limit[24];
    snprintf(limit, sizeof limit, "%zu", MIN(listing->limit, INT_MAX));
    const PostgresQuery query = {.values = {get_collection_sql_value(collection),
                                            listing->after ? listing->after : "", listing->map,
                                            listing->status, limit}};
    PGresult *result;
    const StoreStatus status = run_statement(store, LIST, query, &result);
    return status == STORE_OK ? read_records(result, read, user_data) : status;
}

static StoreStatus count_records(Store *store, Collection collection, size_t *count) {
    PGresult *result;
    const StoreStatus status = run_statement(
        store, COUNT, (PostgresQuery){.values = {get_collection_sql_value(collection)}}, &result);
    *count = status == STORE_OK ? (size_t)get_integer(result, 0, 0) : 0;
    PQclear(result);
    return status;
}

static StoreStatus ping(Store *store) {
    PGresult *result;
    const StoreStatus status = run_statement(store, PING, (PostgresQuery){}, &result);
    PQclear(result);
    return status;
}

static void close_store(Store *store) {
    postgres_pool_destroy(((PostgresStore *)store)->pool);
    free(store);
}

static const StoreMethods methods = {.version = get_version,
                                     .get = get,
                                     .put = put,
                                     .remove = remove_record,
                                     .list = list,
                                     .count = count_records,
                                     .ping = ping,
                                     .close = close_store};

bool postgres_store_get_or_set_token(Store *store, const char *candidate, char *token,
                                     size_t capacity) {
    PGresult *result;
    run_statement(store, TOKEN, (PostgresQuery){.values = {candidate}}, &result);
    const bool found = PQntuples(result) > 0;
    if (found)
        snprintf(token, capacity, "%s", PQgetvalue(result, 0, 0));
    PQclear(result);
    return found;
}

static bool init_schema(PostgresPool *pool) {
    PGresult *result = nullptr;
    postgres_pool_run_script(pool, schema, &result);
    const long format = PQntuples(result) > 0 ? strtol(PQgetvalue(result, 0, 0), nullptr, 10) : 0;
    PQclear(result);
    if (format > FORMAT_VERSION)
        log_error("The database was written by a newer relocd: its format is %ld, and this one "
                  "knows %d. Upgrade relocd, or restore an older backup.",
                  format, FORMAT_VERSION);
    else if (format != FORMAT_VERSION)
        log_error("Cannot open the store. Check --database, and that its user may create tables.");
    return format == FORMAT_VERSION;
}

Store *postgres_store_open(const char *url) {
    PostgresPool *pool = postgres_pool_create(url);
    if (!pool)
        return nullptr;
    PostgresStore *store = init_schema(pool) ? malloc(sizeof *store) : nullptr;
    if (!store) {
        postgres_pool_destroy(pool);
        return nullptr;
    }
    *store = (PostgresStore){.store.methods = &methods, .pool = pool};
    return &store->store;
}
