// The options that every computation takes, and the diagnostics that echo them.
#pragma once

#include "api/request/context.h"
#include "core/relocd.h"

// Returns 64 random bits from the operating system.
uint64_t read_entropy(Problem *problem);

// Returns the `seed` of `body`, or a random one that any JSON parser represents exactly.
uint64_t read_seed(Field body);

// Sets the request's deadline from the `timeout_ms` of `body`.
void read_timeout(RequestContext *context, Field body);

// Returns `default_value`, overridden by the `tolerance` and `min_probability` of `body`.
relocd_status_thresholds read_thresholds(Field body, relocd_status_thresholds default_value);

// Opens `diagnostics` and writes seed, complete and compute_ms. The caller closes the object.
void begin_diagnostics(RequestContext *context, uint64_t seed, bool complete);
