#include "server/store/sqlite_writer.h"

#include "server/store/sqlite_schema.h"

#include <semaphore.h>
#include <sys/param.h>

// A larger record is written in chunks of this size, one per commit, so that other writes wait for
// at most one chunk. It becomes visible atomically, with the row that refers to its blob.
constexpr size_t CHUNK_BYTES = 512 << 10;

// One write, on the stack of the thread that waits for it.
typedef struct Change {
    // Returns STORE_OK, or a rejection without any change. SQLite errors stay in the connection.
    StoreStatus (*apply)(SqliteWriter *writer, struct Change *change);
    SqliteValues values;
    RecordCacheEntry *entry;  // to set after the commit
    int64_t replaced_blob_id; // to delete after the commit
    StoreStatus status;
    bool committed;
    sem_t wakeup; // posted when it is committed, or must lead the next commit
    STAILQ_ENTRY(Change) queue_entry;
} Change;

#define WHERE_RECORD_KEY " WHERE shelf = ?1 AND id = ?2"

static void reserve_cache_entry(SqliteWriter *writer, Change *change) {
    change->entry = record_cache_reserve_entry(&writer->cache, change->values.collection,
                                               change->values.record.id);
    if (!change->entry)
        sqlite_set_error(&writer->connection, STORE_FULL);
}

typedef struct {
    int64_t version, blob_id;
    bool exists;
} Row;

static Row read_row(SqliteConnection *connection, Collection collection, const char *id) {
    const SqliteValues values = {.collection = collection, .record.id = id};
    sqlite3_stmt *query = sqlite_prepare_query(
        connection, "SELECT version, bundle, summary IS NOT NULL FROM records" WHERE_RECORD_KEY,
        &values);
    Row row = {};
    if (sqlite_step(connection, query))
        row = (Row){sqlite3_column_int64(query, 0), sqlite3_column_int64(query, 1),
                    sqlite3_column_int(query, 2)};
    sqlite3_reset(query);
    return row;
}

static StoreStatus apply_put(SqliteWriter *writer, Change *change) {
    SqliteConnection *connection = &writer->connection;
    const SqliteValues *values = &change->values;
    const Record *record = &values->record;
    // Most puts change nothing that is indexed, and this statement then writes the row alone.
    if (values->blob_id ||
        !sqlite_run_change(
            connection,
            "UPDATE records SET version = ?3, summary = ?6, data = ?7" WHERE_RECORD_KEY
            " AND version = ?3 - 1 AND bundle = 0 AND map = ?4 AND status = ?5",
            values)) {
        const Row row = read_row(connection, values->collection, record->id);
        if (record->version != row.version + 1 || (record->must_exist && !row.exists))
            return STORE_CONFLICT;
        if (record->map && !read_row(connection, COLLECTION_MAPS, record->map).exists)
            return STORE_NOT_FOUND;
        change->replaced_blob_id = row.blob_id;
        sqlite_run_change(connection,
                          "INSERT INTO records VALUES (?1, ?2, ?3, ?8, ?4, ?5, ?6, ?7)"
                          " ON CONFLICT (shelf, id) DO UPDATE SET version = ?3, bundle = ?8,"
                          " map = ?4, status = ?5, summary = ?6, data = ?7",
                          values);
    }
    reserve_cache_entry(writer, change);
    return STORE_OK;
}

static StoreStatus apply_remove(SqliteWriter *writer, Change *change) {
    SqliteConnection *connection = &writer->connection;
    SqliteValues *values = &change->values;
    const Row row = read_row(connection, values->collection, values->record.id);
    if (!row.exists || (values->record.version && values->record.version != row.version))
        return STORE_NOT_FOUND;
    if (values->collection == COLLECTION_MAPS &&
        sqlite_query_integer(connection, "SELECT 1 FROM records INDEXED BY listing WHERE map = ?2",
                             values))
        return STORE_CONFLICT;
    sqlite_run_change(connection,
                      "UPDATE records SET bundle = 0, map = NULL, status = NULL, summary = NULL,"
                      " data = NULL" WHERE_RECORD_KEY,
                      values);
    values->record.version = row.version;
    change->replaced_blob_id = row.blob_id;
    reserve_cache_entry(writer, change);
    return STORE_OK;
}

static StoreStatus apply_add_chunk(SqliteWriter *writer, Change *change) {
    sqlite_run_change(&writer->connection, "INSERT INTO pieces VALUES (?8, ?9, ?7)",
                      &change->values);
    return STORE_OK;
}

static StoreStatus apply_delete_chunks(SqliteWriter *writer, Change *change) {
    const bool dropped = sqlite_run_change(
        &writer->connection,
        "DELETE FROM pieces WHERE rowid IN (SELECT rowid FROM pieces WHERE bundle = ?8 LIMIT 8)",
        &change->values);
    return dropped ? STORE_OK : STORE_NOT_FOUND;
}

// Commits the changes from `first` up to `end`, all or none.
static StoreStatus run_transaction(SqliteWriter *writer, Change *first, const Change *end) {
    sqlite_run_change(&writer->connection, "BEGIN IMMEDIATE", nullptr);
    for (Change *change = first; change != end; change = STAILQ_NEXT(change, queue_entry)) {
        change->replaced_blob_id = 0;
        change->status = change->apply(writer, change);
    }
    sqlite_run_change(&writer->connection, "COMMIT", nullptr);
    const StoreStatus status = sqlite_take_error(&writer->connection);
    for (Change *change = first; change != end; change = STAILQ_NEXT(change, queue_entry)) {
        const Record *record = &change->values.record;
        if (status != STORE_OK)
            change->status = status;
        else if (change->status == STORE_OK && change->entry)
            record_cache_set_version(&writer->cache, change->entry, record->version,
                                     record->summary != nullptr);
    }
    return status;
}

// Commits all waiting changes. The first of them is the caller's.
static void lead_group_commit(SqliteWriter *writer) {
    pthread_mutex_lock(&writer->lock);
    Change *own = STAILQ_FIRST(&writer->waiting);
    STAILQ_INIT(&writer->waiting);
    pthread_mutex_unlock(&writer->lock);

    // One change that fails with STORE_FULL must not fail the others.
    if (run_transaction(writer, own, nullptr) == STORE_FULL && STAILQ_NEXT(own, queue_entry))
        for (Change *change = own; change; change = STAILQ_NEXT(change, queue_entry))
            run_transaction(writer, change, STAILQ_NEXT(change, queue_entry));

    pthread_mutex_lock(&writer->lock);
    Change *successor = STAILQ_FIRST(&writer->waiting);
    writer->committing = successor != nullptr;
    pthread_mutex_unlock(&writer->lock);
    if (successor)
        sem_post(&successor->wakeup);
    for (Change *change = STAILQ_NEXT(own, queue_entry), *next; change; change = next) {
        next = STAILQ_NEXT(change, queue_entry);
        change->committed = true;
        sem_post(&change->wakeup);
    }
}

// Returns once `change` is committed by the leader thread, which may be the calling one.
static StoreStatus commit_change(SqliteWriter *writer, Change *change) {
    sem_init(&change->wakeup, 0, 0);
    pthread_mutex_lock(&writer->lock);
    STAILQ_INSERT_TAIL(&writer->waiting, change, queue_entry);
    const bool must_wait = writer->committing;
    writer->committing = true;
    pthread_mutex_unlock(&writer->lock);
    while (must_wait && sem_wait(&change->wakeup) != 0)
        continue;
    if (!change->committed)
        lead_group_commit(writer);
    sem_destroy(&change->wakeup);
    return change->status;
}

// Chunks that remain after a failure are deleted at the next start.
static void delete_blob(SqliteWriter *writer, int64_t blob_id) {
    while (blob_id && commit_change(writer, &(Change){apply_delete_chunks,
                                                      .values.blob_id = blob_id}) == STORE_OK)
        continue;
}

static StoreStatus write_blob(SqliteWriter *writer, int64_t blob_id, const Record *record) {
    StoreStatus status = STORE_OK;
    for (size_t start = 0; start < record->size && status == STORE_OK; start += CHUNK_BYTES) {
        const SqliteValues chunk = {.blob_id = blob_id,
                                    .number = (int64_t)(start / CHUNK_BYTES),
                                    .record.data = (const char *)record->data + start,
                                    .record.size = MIN(CHUNK_BYTES, record->size - start)};
        status = commit_change(writer, &(Change){apply_add_chunk, .values = chunk});
    }
    return status;
}

StoreStatus sqlite_writer_put(SqliteWriter *writer, Collection collection, const Record *record) {
    Change change = {apply_put, .values = {.collection = collection, .record = *record}};
    StoreStatus status = STORE_OK;
    if (record->size > CHUNK_BYTES) {
        change.values.blob_id = ++writer->last_blob_id;
        change.values.record.size = 0;
        status = write_blob(writer, change.values.blob_id, record);
    }
    if (status == STORE_OK)
        status = commit_change(writer, &change);
    delete_blob(writer, status == STORE_OK ? change.replaced_blob_id : change.values.blob_id);
    return status;
}

StoreStatus sqlite_writer_remove(SqliteWriter *writer, Collection collection, const char *id,
                                 int64_t version) {
    Change change = {apply_remove, .values = {.collection = collection,
                                              .record = {.id = id, .version = version}}};
    const StoreStatus status = commit_change(writer, &change);
    if (status == STORE_OK)
        delete_blob(writer, change.replaced_blob_id);
    return status;
}

static void load_record_cache(SqliteWriter *writer) {
    SqliteConnection *connection = &writer->connection;
    sqlite3_stmt *query = sqlite_prepare_query(
        connection, "SELECT shelf, id, version, summary IS NOT NULL, bundle FROM records", nullptr);
    while (sqlite_step(connection, query)) {
        const Collection collection =
            sqlite3_column_int(query, 0) ? COLLECTION_BELIEFS : COLLECTION_MAPS;
        const char *id = sqlite_get_text(connection, query, 1);
        RecordCacheEntry *entry =
            id ? record_cache_reserve_entry(&writer->cache, collection, id) : nullptr;
        if (entry)
            record_cache_set_version(&writer->cache, entry, sqlite3_column_int64(query, 2),
                                     sqlite3_column_int(query, 3));
        else
            sqlite_set_error(connection, STORE_FULL);
        writer->last_blob_id = MAX(writer->last_blob_id, sqlite3_column_int64(query, 4));
    }
    sqlite3_reset(query);
}

bool sqlite_writer_open(SqliteWriter *writer, const char *path) {
    *writer = (SqliteWriter){};
    record_cache_init(&writer->cache);
    pthread_mutex_init(&writer->lock, nullptr);
    STAILQ_INIT(&writer->waiting);
    sqlite_connection_open(&writer->connection, path);
    if (!sqlite_init_schema(&writer->connection, path))
        return false;
    load_record_cache(writer);
    return sqlite_take_error(&writer->connection) == STORE_OK;
}

void sqlite_writer_close(SqliteWriter *writer) {
    sqlite_connection_close(&writer->connection);
    pthread_mutex_destroy(&writer->lock);
    record_cache_free(&writer->cache);
}
