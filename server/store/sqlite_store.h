// The store of a single node: one SQLite file, relocd.db, in a directory that this process locks.
#pragma once

#include "api/base/store.h"

// Creates `directory` and the file if necessary. On failure, logs the reason and returns nullptr.
Store *sqlite_store_open(const char *directory);
