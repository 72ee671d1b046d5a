// A belief with the service's metadata.
#pragma once

#include "api/base/limits.h"
#include "core/relocd.h"

// Identifies the last update that had a sequence number.
typedef struct {
    bool present;
    uint64_t sequence;
    uint64_t digest; // of its body
} IdempotencyKey;

// Free it with stored_belief_free, which accepts a zeroed one.
typedef struct {
    relocd_belief *belief;
    char map[MAX_ID_LENGTH + 1];
    int64_t map_revision; // the revision that the summary refers to
    int64_t version;
    uint64_t seed;
    IdempotencyKey idempotency_key;
    uint64_t updated_at, perceived_at; // milliseconds since 1970; 0 for never
} StoredBelief;

static inline void stored_belief_free(StoredBelief *stored) {
    relocd_belief_destroy(stored->belief);
    stored->belief = nullptr;
}

// Destroys `stored->belief`, and takes ownership of `next` as its replacement.
static inline void stored_belief_replace(StoredBelief *stored, relocd_belief *next) {
    relocd_belief_destroy(stored->belief);
    stored->belief = next;
}

static inline const relocd_belief_config *stored_belief_get_config(const StoredBelief *stored) {
    return &relocd_belief_get_state(stored->belief)->config;
}

static inline relocd_localization_status stored_belief_get_status(const StoredBelief *stored) {
    return relocd_belief_get_summary(stored->belief)->status;
}

// Restarts the belief's random sequence from `seed`.
relocd_status stored_belief_set_seed(StoredBelief *stored, uint64_t seed);

// Returns whether every particle is within MAX_COORDINATE_METRES and has a wrapped heading.
bool are_particles_in_range(relocd_particles particles);
// Returns whether `state` and the metadata in `stored` are valid for the library and within the
// service's limits. A belief that fails either check is neither stored nor loaded.
bool stored_belief_is_valid(const StoredBelief *stored, const relocd_belief_state *state);

// `id` must be a valid map id.
void stored_belief_set_map(StoredBelief *stored, const char *id, int64_t revision);

// Applies relocd_belief_change_map to `stored->belief`.
relocd_status stored_belief_change_map(StoredBelief *stored, const relocd_map *map,
                                       bool is_revision);
