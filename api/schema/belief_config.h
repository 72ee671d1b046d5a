// A belief's configuration in JSON, as in a PUT or a snapshot.
#pragma once

#include "api/base/buffer.h"
#include "api/json/field.h"
#include "core/relocd.h"

// Returns the default configuration, overridden by the members of `body`.
relocd_belief_config read_belief_config(Field body);

// Writes members into an open object. The values round-trip exactly.
void write_belief_config(Buffer *out, const relocd_belief_config *config);
