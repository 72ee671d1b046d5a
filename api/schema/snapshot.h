// A whole belief as the body of a PUT.
//
// The particles and the configuration are plain JSON. The rest is `state`, in hexadecimal: the
// header of a stored record, and the digests of the map and the belief, which show whether its
// summary is still valid.
#pragma once

#include "api/beliefs/stored_belief.h"
#include "api/request/context.h"

typedef struct {
    StoredBelief stored; // without a belief
    relocd_belief_state belief_state;
    uint64_t map_digest, belief_digest;
} SnapshotState;

// Writes the whole response body. `map` is the current revision of the belief's map.
void write_snapshot(RequestContext *context, const StoredBelief *stored, const relocd_map *map);

void read_snapshot_state(RequestContext *context, Field field, SnapshotState *state);

// Creates `stored` from `state`, and the `config` and `particles` of the same request.
relocd_status snapshot_restore(const SnapshotState *state, const relocd_belief_config *config,
                               relocd_particles particles, const relocd_map *map,
                               StoredBelief *stored);
