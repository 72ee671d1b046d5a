#include "server/store/sqlite_store.h"

#include "server/report/log.h"
#include "server/store/record_copy.h"
#include "server/store/sqlite_writer.h"
#include "server/system/files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Reads see the last commit and block no write. Each collection has its own reader, so loading a
// large map does not block beliefs.
typedef struct {
    pthread_mutex_t lock;
    SqliteConnection connection;
} Reader;

typedef struct {
    Store store;
    int directory_lock;
    SqliteWriter writer;
    Reader readers[COLLECTION_COUNT];
} SqliteStore;

static SqliteWriter *get_writer(Store *store) {
    return &((SqliteStore *)store)->writer;
}

static Reader *lock_reader(Store *store, Collection collection) {
    Reader *reader = &((SqliteStore *)store)->readers[collection];
    pthread_mutex_lock(&reader->lock);
    return reader;
}

static StoreStatus unlock_reader(Reader *reader, sqlite3_stmt *query) {
    sqlite3_reset(query);
    const StoreStatus status = sqlite_take_error(&reader->connection);
    pthread_mutex_unlock(&reader->lock);
    return status;
}

#define RECORD_COLUMNS "SELECT id, version, map, status, summary"
enum { COLUMN_DATA = 5, COLUMN_BLOB_ID, COLUMN_BLOB_SIZE };

static Record read_columns(SqliteConnection *connection, sqlite3_stmt *query) {
    return (Record){.id = sqlite_get_text(connection, query, 0),
                    .version = sqlite3_column_int64(query, 1),
                    .map = sqlite_get_text(connection, query, 2),
                    .status = sqlite_get_text(connection, query, 3),
                    .summary = sqlite_get_text(connection, query, 4)};
}

static void copy_blob(SqliteConnection *connection, int64_t blob_id, char *data, size_t size) {
    const SqliteValues values = {.blob_id = blob_id};
    sqlite3_stmt *query = sqlite_prepare_query(
        connection, "SELECT data FROM pieces WHERE bundle = ?8 ORDER BY number", &values);
    while (sqlite_step(connection, query)) {
        size_t chunk_size;
        const void *chunk = sqlite_get_blob(connection, query, 0, &chunk_size);
        if (!chunk || chunk_size > size)
            break;
        data = mempcpy(data, chunk, chunk_size);
        size -= chunk_size;
    }
    sqlite3_reset(query);
    if (size)
        sqlite_set_error(connection, STORE_FAILED);
}

static Record *copy_row(SqliteConnection *connection, sqlite3_stmt *query) {
    Record record = read_columns(connection, query);
    record.data = sqlite_get_blob(connection, query, COLUMN_DATA, &record.size);
    const int64_t blob_id = sqlite3_column_int64(query, COLUMN_BLOB_ID);
    if (blob_id) {
        record.data = nullptr;
        record.size = (size_t)sqlite3_column_int64(query, COLUMN_BLOB_SIZE);
    }
    Record *copy = record_copy(&record);
    if (!copy)
        sqlite_set_error(connection, STORE_FULL);
    else if (blob_id)
        copy_blob(connection, blob_id, record_copy_get_data(copy), record.size);
    return copy;
}

// The caller frees the copy, even on failure.
static StoreStatus load_record(Store *store, Collection collection, const char *id, Record **copy) {
    Reader *reader = lock_reader(store, collection);
    SqliteConnection *connection = &reader->connection;
    const SqliteValues values = {.collection = collection, .record.id = id};
    sqlite3_stmt *query = sqlite_prepare_query(
        connection,
        RECORD_COLUMNS ", data, bundle,"
                       " (SELECT sum(length(data)) FROM pieces WHERE bundle = records.bundle)"
                       " FROM records WHERE shelf = ?1 AND id = ?2 AND summary IS NOT NULL",
        &values);
    if (sqlite_step(connection, query))
        *copy = copy_row(connection, query);
    else
        sqlite_set_error(connection, STORE_NOT_FOUND);
    return unlock_reader(reader, query);
}

// Passes `read` a copy, so that the connection is free while a map is being decoded.
static StoreStatus get(Store *store, Collection collection, const char *id, RecordReader read,
                       void *user_data) {
    Record *copy = record_cache_get_copy(&get_writer(store)->cache, collection, id);
    StoreStatus status = copy ? STORE_OK : load_record(store, collection, id, &copy);
    if (status == STORE_OK && !read(user_data, copy))
        status = STORE_FAILED;
    free(copy);
    return status;
}

static StoreStatus list(Store *store, Collection collection, const ListQuery *listing,
                        RecordReader read, void *user_data) {
    Reader *reader = lock_reader(store, collection);
    SqliteConnection *connection = &reader->connection;
    const SqliteValues values = {.collection = collection,
                                 .record = {.id = listing->after ? listing->after : "",
                                            .map = listing->map,
                                            .status = listing->status}};
    sqlite3_stmt *query = sqlite_prepare_query(
        connection,
        RECORD_COLUMNS " FROM records INDEXED BY listing WHERE shelf = ?1 AND id > ?2"
                       " AND (?4 IS NULL OR map = ?4) AND (?5 IS NULL OR status = ?5)"
                       " AND summary IS NOT NULL ORDER BY id",
        &values);
    for (size_t listed = 0; listed < listing->limit && sqlite_step(connection, query); listed++) {
        const Record record = read_columns(connection, query);
        if (connection->status == STORE_OK && !read(user_data, &record))
            sqlite_set_error(connection, STORE_FAILED);
    }
    return unlock_reader(reader, query);
}

static StoreStatus get_version(Store *store, Collection collection, const char *id,
                               int64_t *version, bool *exists) {
    record_cache_get_version(&get_writer(store)->cache, collection, id, version, exists);
    return STORE_OK;
}

static StoreStatus put(Store *store, Collection collection, const Record *record) {
    const StoreStatus status = sqlite_writer_put(get_writer(store), collection, record);
    // Every commit invalidates the readers' page caches, and the next update reads this record.
    if (status == STORE_OK && collection == COLLECTION_BELIEFS)
        record_cache_put_copy(&get_writer(store)->cache, collection, record);
    return status;
}

static StoreStatus remove_record(Store *store, Collection collection, const char *id,
                                 int64_t version) {
    return sqlite_writer_remove(get_writer(store), collection, id, version);
}

static StoreStatus count_records(Store *store, Collection collection, size_t *count) {
    *count = record_cache_count(&get_writer(store)->cache, collection);
    return STORE_OK;
}

static StoreStatus ping(Store *store) {
    Reader *reader = lock_reader(store, COLLECTION_BELIEFS);
    sqlite_query_integer(&reader->connection, "SELECT 1 FROM records LIMIT 1", nullptr);
    return unlock_reader(reader, nullptr);
}

static void close_store(Store *base) {
    SqliteStore *store = (SqliteStore *)base;
    for (Collection collection = COLLECTION_MAPS; collection <= COLLECTION_BELIEFS; collection++) {
        sqlite_connection_close(&store->readers[collection].connection);
        pthread_mutex_destroy(&store->readers[collection].lock);
    }
    sqlite_writer_close(&store->writer);
    close(store->directory_lock);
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

static int lock_directory(const char *directory) {
    const int lock = files_create_directory(directory) ? files_lock_directory(directory) : -1;
    if (lock < 0 && errno == EWOULDBLOCK)
        log_error("Another relocd holds the store in %s. Stop it, choose another --data folder, or "
                  "share a store through --database.",
                  directory);
    else if (lock < 0)
        log_error("Cannot use the folder %s: %s. Check --data.", directory, strerror(errno));
    return lock;
}

Store *sqlite_store_open(const char *directory) {
    const int directory_lock = lock_directory(directory);
    if (directory_lock < 0)
        return nullptr;
    SqliteStore *store = calloc(1, sizeof *store);
    if (!store) {
        log_error("Cannot open the store: out of memory.");
        close(directory_lock);
        return nullptr;
    }
    store->store.methods = &methods;
    store->directory_lock = directory_lock;
    char path[PATH_MAX + sizeof "/relocd.db"];
    snprintf(path, sizeof path, "%s/relocd.db", directory);
    bool opened = sqlite_writer_open(&store->writer, path);
    for (Collection collection = COLLECTION_MAPS; collection <= COLLECTION_BELIEFS; collection++) {
        Reader *reader = &store->readers[collection];
        pthread_mutex_init(&reader->lock, nullptr);
        if (opened)
            sqlite_connection_open(&reader->connection, path);
        opened &= reader->connection.status == STORE_OK;
    }
    if (opened)
        return &store->store;
    close_store(&store->store);
    return nullptr;
}
