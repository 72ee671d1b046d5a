// The part of a belief's record that holds the filter's state.
#pragma once

#include "api/beliefs/serializer.h"
#include "core/relocd.h"

// Reads or writes the members of `state` from `component_count` to `fingerprint`, as in format 2.
void serialize_filter_state(Serializer serializer, relocd_belief_state *state);

// Sets the same members from format 1, which has no components.
void migrate_filter_state(Bytes *bytes, relocd_belief_state *state);
