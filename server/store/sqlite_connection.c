#include "server/store/sqlite_connection.h"

#include "server/report/log.h"

#include <errno.h>

// Only a backup or an operator's shell can hold a lock.
constexpr int BUSY_TIMEOUT_MS = 5000;

void sqlite_set_error(SqliteConnection *connection, StoreStatus status) {
    if (connection->status == STORE_OK)
        connection->status = status;
}

static StoreStatus convert_status(int code, int system_error) {
    if (code == SQLITE_FULL || code == SQLITE_NOMEM)
        return STORE_FULL;
    if (code == SQLITE_IOERR && (system_error == ENOSPC || system_error == EDQUOT ||
                                 system_error == EFBIG || system_error == ENOMEM))
        return STORE_FULL;
    return code == SQLITE_BUSY ? STORE_UNAVAILABLE : STORE_FAILED;
}

static void check_code(SqliteConnection *connection, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE ||
        connection->status != STORE_OK)
        return;
    connection->status = convert_status(code, errno);
    log_error("SQLite: %s.", sqlite3_errmsg(connection->database));
}

void sqlite_connection_open(SqliteConnection *connection, const char *path) {
    *connection = (SqliteConnection){};
    check_code(connection,
               sqlite3_open_v2(path, &connection->database,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                               nullptr));
    if (connection->status == STORE_OK)
        sqlite3_busy_timeout(connection->database, BUSY_TIMEOUT_MS);
}

void sqlite_connection_close(SqliteConnection *connection) {
    for (size_t i = 0; i < MAX_PREPARED_STATEMENTS; i++)
        sqlite3_finalize(connection->prepared[i].statement);
    sqlite3_close(connection->database);
}

void sqlite_run_script(SqliteConnection *connection, const char *sql) {
    if (connection->status == STORE_OK)
        check_code(connection, sqlite3_exec(connection->database, sql, nullptr, nullptr, nullptr));
}

static sqlite3_stmt *prepare_statement(SqliteConnection *connection, const char *sql) {
    for (size_t i = 0; i < MAX_PREPARED_STATEMENTS; i++) {
        if (!connection->prepared[i].statement) {
            connection->prepared[i].sql = sql;
            check_code(connection,
                       sqlite3_prepare_v3(connection->database, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                          &connection->prepared[i].statement, nullptr));
        }
        if (connection->prepared[i].sql == sql)
            return connection->prepared[i].statement;
    }
    sqlite_set_error(connection, STORE_FAILED);
    return nullptr;
}

static int bind_parameter(sqlite3_stmt *statement, int index, const SqliteValues *values) {
    const Record *record = &values->record;
    switch (index) {
    case 1:
        return sqlite3_bind_int64(statement, index, values->collection);
    case 2:
        return sqlite3_bind_text(statement, index, record->id, -1, SQLITE_STATIC);
    case 3:
        return sqlite3_bind_int64(statement, index, record->version);
    case 4:
        return sqlite3_bind_text(statement, index, record->map, -1, SQLITE_STATIC);
    case 5:
        return sqlite3_bind_text(statement, index, record->status, -1, SQLITE_STATIC);
    case 6:
        return sqlite3_bind_text(statement, index, record->summary, -1, SQLITE_STATIC);
    case 7:
        return sqlite3_bind_blob64(statement, index, record->size ? record->data : "", record->size,
                                   SQLITE_STATIC);
    case 8:
        return sqlite3_bind_int64(statement, index, values->blob_id);
    default:
        return sqlite3_bind_int64(statement, index, values->number);
    }
}

sqlite3_stmt *sqlite_prepare_query(SqliteConnection *connection, const char *sql,
                                   const SqliteValues *values) {
    sqlite3_stmt *statement =
        connection->status == STORE_OK ? prepare_statement(connection, sql) : nullptr;
    for (int index = 1; values && index <= sqlite3_bind_parameter_count(statement); index++)
        check_code(connection, bind_parameter(statement, index, values));
    return statement;
}

bool sqlite_step(SqliteConnection *connection, sqlite3_stmt *statement) {
    if (connection->status != STORE_OK)
        return false;
    const int code = sqlite3_step(statement);
    check_code(connection, code);
    return code == SQLITE_ROW;
}

const char *sqlite_get_text(SqliteConnection *connection, sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    if (!text)
        check_code(connection, sqlite3_errcode(connection->database));
    return text;
}

const void *sqlite_get_blob(SqliteConnection *connection, sqlite3_stmt *statement, int column,
                            size_t *size) {
    const void *blob = sqlite3_column_blob(statement, column);
    if (!blob)
        check_code(connection, sqlite3_errcode(connection->database));
    *size = blob ? (size_t)sqlite3_column_bytes(statement, column) : 0;
    return blob;
}

int64_t sqlite_query_integer(SqliteConnection *connection, const char *sql,
                             const SqliteValues *values) {
    sqlite3_stmt *statement = sqlite_prepare_query(connection, sql, values);
    const int64_t number =
        sqlite_step(connection, statement) ? sqlite3_column_int64(statement, 0) : 0;
    check_code(connection, sqlite3_reset(statement));
    return number;
}

bool sqlite_run_change(SqliteConnection *connection, const char *sql, const SqliteValues *values) {
    sqlite_query_integer(connection, sql, values);
    return connection->status == STORE_OK && sqlite3_changes(connection->database) > 0;
}

StoreStatus sqlite_take_error(SqliteConnection *connection) {
    const StoreStatus status = connection->status;
    connection->status = STORE_OK;
    if (status != STORE_OK && connection->database && !sqlite3_get_autocommit(connection->database))
        sqlite3_exec(connection->database, "ROLLBACK", nullptr, nullptr, nullptr);
    return status;
}
