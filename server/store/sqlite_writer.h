// All writes to SQLite, with group commit: those that arrive during one commit share the next.
#pragma once

#include "server/store/record_cache.h"
#include "server/store/sqlite_connection.h"

#include <stdatomic.h>
#include <sys/queue.h>

typedef STAILQ_HEAD(ChangeList, Change) ChangeList;

typedef struct {
    SqliteConnection connection; // the committing thread's
    RecordCache cache;
    _Atomic int64_t last_blob_id;
    pthread_mutex_t lock;
    ChangeList waiting;
    bool committing;
} SqliteWriter;

// On failure, logs the reason and returns false. Close `writer` in either case.
bool sqlite_writer_open(SqliteWriter *writer, const char *path);
void sqlite_writer_close(SqliteWriter *writer);

// These are thread-safe.
StoreStatus sqlite_writer_put(SqliteWriter *writer, Collection collection, const Record *record);
StoreStatus sqlite_writer_remove(SqliteWriter *writer, Collection collection, const char *id,
                                 int64_t version);
