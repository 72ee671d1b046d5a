// The layout of relocd.db.
#pragma once

#include "server/store/sqlite_connection.h"

// Creates the tables in an empty file, or checks its format, and configures `connection` for
// writing. On failure, logs the reason and returns false.
bool sqlite_init_schema(SqliteConnection *connection, const char *path);
