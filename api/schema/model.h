// The sensor model of a request.
#pragma once

#include "api/request/context.h"
#include "core/relocd.h"

// Returns `default_value`, overridden by the members of `field`.
relocd_model_config read_model(Field field, relocd_model_config default_value);

// Rejects a `model` that does not apply to `map`. Returns false after any problem.
bool check_model(RequestContext *context, const relocd_model_config *model, const relocd_map *map);
