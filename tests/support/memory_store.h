// An in-memory store for tests and fuzzers. It does not check that a belief's map exists.
#pragma once

#include "api/base/store.h"

// Aborts if out of memory. Free it with its `close` method.
Store *memory_store_create(void);
