// The store that any number of replicas share.
#pragma once

#include "api/base/store.h"

// Borrows `url`, and creates any missing tables. On failure, logs the reason and returns nullptr.
Store *postgres_store_open(const char *url);

// Copies the replicas' shared token to `token`, after setting it to `candidate` if there is none.
bool postgres_store_get_or_set_token(Store *store, const char *candidate, char *token,
                                     size_t capacity);
