// Finds the bearer token that requests must present.
#pragma once

#include "api/base/store.h"
#include "server/config.h"

constexpr int TOKEN_CAPACITY = 1024;

// Sets `token` to the configured one. Without one, it is empty if `loopback`, and otherwise the one
// stored with the data, which is generated on first use. A failure is logged.
bool token_find(const Config *config, bool loopback, Store *store, char token[TOKEN_CAPACITY]);
