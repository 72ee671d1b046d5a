#include "server/store/sqlite_schema.h"

#include "server/report/log.h"

#include <inttypes.h>

#define APPLICATION_ID 0x724C6F63 // "rLoc"
#define FORMAT_VERSION 1
#define QUOTE(text) #text
#define SET_PRAGMA(name, macro) "PRAGMA " name " = " QUOTE(macro) ";"
#define SET_FILE_IDENTITY                                                                          \
    SET_PRAGMA("application_id", APPLICATION_ID) SET_PRAGMA("user_version", FORMAT_VERSION)

// A removed record keeps its row, with no summary, to retain its version. The data of a large
// record is a blob, stored as chunks in `pieces`. `bundle` is the blob's id, or 0 for a small
// record.
constexpr char tables[] =
    "BEGIN;"
    "CREATE TABLE records (shelf INTEGER NOT NULL, id TEXT NOT NULL, version INTEGER NOT NULL,"
    "  bundle INTEGER NOT NULL, map TEXT, status TEXT, summary TEXT, data BLOB,"
    "  UNIQUE (shelf, id));"
    "CREATE INDEX listing ON records (shelf, id, map, status);"
    "CREATE TABLE pieces (bundle INTEGER NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL,"
    "  UNIQUE (bundle, number));" SET_FILE_IDENTITY "COMMIT";

// A typical belief fits in one page, so that an update writes one WAL frame.
constexpr char settings[] = "PRAGMA page_size = 16384;"
                            "PRAGMA journal_mode = WAL;"
                            "PRAGMA synchronous = FULL;"
                            "PRAGMA secure_delete = OFF;"
                            "PRAGMA temp_store = MEMORY;"
                            "PRAGMA cache_size = -4096;"
                            "PRAGMA wal_autocheckpoint = 300;"
                            "PRAGMA journal_size_limit = 16777216";

bool sqlite_init_schema(SqliteConnection *connection, const char *path) {
    const int64_t application = sqlite_query_integer(connection, "PRAGMA application_id", nullptr);
    const int64_t format = sqlite_query_integer(connection, "PRAGMA user_version", nullptr);
    const bool empty =
        !sqlite_query_integer(connection, "SELECT count(*) FROM sqlite_master", nullptr);
    if (!empty && application != APPLICATION_ID) {
        log_error("%s is another program's database. Choose another --data folder.", path);
        return false;
    }
    if (format > FORMAT_VERSION) {
        log_error("%s was written by a newer relocd: its format is %" PRId64
                  ", and this one knows %d. Upgrade relocd, or restore an older backup.",
                  path, format, FORMAT_VERSION);
        return false;
    }
    sqlite_run_script(connection, settings);
    if (empty)
        sqlite_run_script(connection, tables);
    // Deletes the chunks of writes that a crash interrupted.
    sqlite_run_script(connection,
                      "DELETE FROM pieces WHERE bundle NOT IN (SELECT bundle FROM records)");
    if (sqlite_take_error(connection) == STORE_OK)
        return true;
    log_error("Cannot open the store %s. Check that it is a relocd store, and writable.", path);
    return false;
}
