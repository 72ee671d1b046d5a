// One SQLite connection with its prepared statements, for one thread at a time.
//
// After its first error, a connection does nothing until sqlite_take_error, so a sequence of
// statements needs only one check at its end.
#pragma once

#include "api/base/store.h"

#include <sqlite3.h>

constexpr size_t MAX_PREPARED_STATEMENTS = 24;

typedef struct {
    sqlite3 *database;
    StoreStatus status;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[MAX_PREPARED_STATEMENTS];
} SqliteConnection;

// The statement parameters: ?1 collection, ?2 id, ?3 version, ?4 map, ?5 status, ?6 summary, ?7
// data, ?8 blob_id and ?9 number. They are borrowed until the statement is reset.
typedef struct {
    Collection collection;
    Record record;
    int64_t blob_id, number;
} SqliteValues;

// Close `connection` even if this fails.
void sqlite_connection_open(SqliteConnection *connection, const char *path);
void sqlite_connection_close(SqliteConnection *connection);

// Runs `sql` without caching its statements.
void sqlite_run_script(SqliteConnection *connection, const char *sql);

// `sql` must be static. The caller resets the statement, which is nullptr after a failure.
sqlite3_stmt *sqlite_prepare_query(SqliteConnection *connection, const char *sql,
                                   const SqliteValues *values);
// Returns whether there is another row.
bool sqlite_step(SqliteConnection *connection, sqlite3_stmt *statement);
// These return nullptr for SQL NULL, and after a failure.
const char *sqlite_get_text(SqliteConnection *connection, sqlite3_stmt *statement, int column);
const void *sqlite_get_blob(SqliteConnection *connection, sqlite3_stmt *statement, int column,
                            size_t *size);

// Returns the first column of the first row, or 0 if there is none.
int64_t sqlite_query_integer(SqliteConnection *connection, const char *sql,
                             const SqliteValues *values);
// Returns whether the statement changed a row.
bool sqlite_run_change(SqliteConnection *connection, const char *sql, const SqliteValues *values);

void sqlite_set_error(SqliteConnection *connection, StoreStatus status);
// Returns and clears the first error, after rolling back the transaction that it interrupted.
StoreStatus sqlite_take_error(SqliteConnection *connection);
