// Loads and stores the belief whose id is in the request's path. Each function raises its own
// problems.
#pragma once

#include "api/beliefs/stored_belief.h"
#include "api/maps/cache.h"
#include "api/request/context.h"

// Loads the belief as stored, possibly for an earlier revision of its map. `stored` must be zeroed;
// free it even on failure.
bool load_belief(RequestContext *context, StoredBelief *stored);

// Like load_belief for any `id`, but returns the store's status instead of raising it.
StoreStatus load_belief_by_id(RequestContext *context, const char *id, StoredBelief *stored);

// Moves `stored` to the map of `reference`, unless it is on that revision already.
bool move_belief_to_map(RequestContext *context, StoredBelief *stored, MapReference reference);

// Moves `stored` to the current revision of its map, which it prepares only if that is new.
bool refresh_map_revision(RequestContext *context, StoredBelief *stored);

// Like load_belief, and then refresh_map_revision.
bool load_current_belief(RequestContext *context, StoredBelief *stored);

// Like load_current_belief. Returns the map, which is valid until the request ends, or nullptr.
const relocd_map *load_belief_with_map(RequestContext *context, StoredBelief *stored);

// Gets the current revision of `map` without loading it.
bool load_map_revision(RequestContext *context, const char *map, int64_t *revision);

// Raises a 503 unless `complete`.
bool check_change_complete(RequestContext *context, bool complete);

// A change has four steps: load the belief, compute the next one, write the whole response starting
// with begin_belief_change, and call commit_belief_change. So nothing can fail after the commit.

// A value of `perceived_at` that begin_belief_change replaces with the time of the change.
#define PERCEIVED_NOW UINT64_MAX

// Sets the next version and the time in `stored`, and starts the response with its summary. Returns
// the summary's length, for commit_belief_change.
size_t begin_belief_change(RequestContext *context, StoredBelief *stored);

typedef enum {
    COMMIT_DONE,     // stored, or failed with a problem
    COMMIT_CONFLICT, // another replica changed the belief first: reload and retry
} CommitResult;

CommitResult commit_belief_change(RequestContext *context, const StoredBelief *stored,
                                  size_t summary_length, bool must_exist);

void remove_belief(RequestContext *context);
