#include "api/repository/beliefs.h"

#include "api/base/text.h"
#include "api/beliefs/record.h"
#include "api/json/write.h"
#include "api/maps/lookup.h"
#include "api/request/etag.h"
#include "api/schema/belief_summary.h"

#include <string.h>
#include <time.h>

static bool check_found(RequestContext *context, StoreStatus status) {
    if (status == STORE_NOT_FOUND)
        problem_raise(&context->problem, (ErrorCode){404, "unknown_belief"}, "",
                      "There is no belief '%s'. GET /v1/beliefs lists them, and PUT "
                      "/v1/beliefs/%s starts one.",
                      context->id, context->id);
    return problem_check_store(&context->problem, status);
}

typedef struct {
    StoredBelief *stored;
    Problem *problem;
} LoadState;

static bool decode_record(void *user_data, const Record *record) {
    const LoadState *state = user_data;
    StoredBelief *stored = state->stored;
    const Bytes bytes = {.data = record->data, .size = record->size};
    if (!decode_belief_record(stored, bytes, state->problem) || !record->map ||
        !text_is_id(record->map, strlen(record->map)))
        return false;
    stored->version = record->version;
    stored_belief_set_map(stored, record->map, stored->map_revision);
    return true;
}

StoreStatus load_belief_by_id(RequestContext *context, const char *id, StoredBelief *stored) {
    LoadState state = {stored, &context->problem};
    return context->store->methods->get(context->store, COLLECTION_BELIEFS, id, decode_record,
                                        &state);
}

bool load_belief(RequestContext *context, StoredBelief *stored) {
    return request_is_ok(context) &&
           check_found(context, load_belief_by_id(context, context->id, stored));
}

bool load_map_revision(RequestContext *context, const char *map, int64_t *revision) {
    bool exists = false;
    Store *store = context->store;
    return problem_check_store(
        &context->problem, store->methods->version(store, COLLECTION_MAPS, map, revision, &exists));
}

bool move_belief_to_map(RequestContext *context, StoredBelief *stored, MapReference reference) {
    const bool is_revision = strcmp(reference.id, stored->map) == 0;
    if (is_revision && reference.revision == stored->map_revision)
        return true;
    stored_belief_set_map(stored, reference.id, reference.revision);
    return problem_check(&context->problem,
                         stored_belief_change_map(stored, reference.map, is_revision));
}

bool refresh_map_revision(RequestContext *context, StoredBelief *stored) {
    int64_t revision = 0;
    if (!load_map_revision(context, stored->map, &revision) || revision == stored->map_revision)
        return request_is_ok(context);
    // Released at once, as a listing may pass through many maps.
    MapReference *reference = map_cache_acquire(context->maps, stored->map, &context->problem);
    if (!reference) {
        reject_unknown_map(context, stored->map, "");
        return false;
    }
    const bool is_moved = move_belief_to_map(context, stored, *reference);
    map_cache_release(reference);
    return is_moved;
}

bool load_current_belief(RequestContext *context, StoredBelief *stored) {
    return load_belief(context, stored) && refresh_map_revision(context, stored);
}

const relocd_map *load_belief_with_map(RequestContext *context, StoredBelief *stored) {
    if (!load_belief(context, stored))
        return nullptr;
    const MapReference reference = acquire_map(context, stored->map, "");
    return reference.map && move_belief_to_map(context, stored, reference) ? reference.map
                                                                           : nullptr;
}

bool check_change_complete(RequestContext *context, bool complete) {
    return complete || problem_raise(&context->problem, (ErrorCode){503, "cut_off"}, "",
                                     "The change did not finish within %g ms, and the belief is as "
                                     "it was. Send it again, perhaps with a longer timeout_ms.",
                                     context->timeout_ms);
}

static uint64_t get_unix_time_ms(void) {
    struct timespec now = {};
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

size_t begin_belief_change(RequestContext *context, StoredBelief *stored) {
    stored->version++;
    stored->updated_at = get_unix_time_ms();
    if (stored->perceived_at == PERCEIVED_NOW)
        stored->perceived_at = stored->updated_at;
    context->out.size = 0;
    begin_summary(&context->out, context->id, stored);
    return context->out.size;
}

static bool check_storable(RequestContext *context, const StoredBelief *stored) {
    if (!are_particles_in_range(relocd_belief_get_particles(stored->belief)))
        return problem_raise(&context->problem, ERROR_INVALID, "",
                             "This would take the robot more than %g m from the origin. Check the "
                             "units and the frame.",
                             MAX_COORDINATE_METRES);
    return stored_belief_is_valid(stored, relocd_belief_get_state(stored->belief)) ||
           problem_raise(&context->problem, (ErrorCode){500, "invalid_belief"}, "",
                         "The filter's result was not valid, so the belief is as it was. Please "
                         "report this, with its snapshot and the request.");
}

static StoreStatus put_record(RequestContext *context, const StoredBelief *stored,
                              size_t summary_length, bool must_exist) {
    Buffer summary = {};
    Buffer data = {};
    buffer_append(&summary, context->out.data, summary_length);
    json_end_object(&summary);
    encode_belief_record(stored, &data);
    const Record record = {.id = context->id,
                           .version = stored->version,
                           .map = stored->map,
                           .status = get_status_name(stored_belief_get_status(stored)),
                           .summary = buffer_get_string(&summary),
                           .data = data.data,
                           .size = data.size,
                           .must_exist = must_exist};
    StoreStatus status = STORE_FULL;
    if (record.summary && !data.failed)
        status = context->store->methods->put(context->store, COLLECTION_BELIEFS, &record);
    else
        problem_raise_out_of_memory(&context->problem);
    buffer_free(&summary);
    buffer_free(&data);
    return status;
}

CommitResult commit_belief_change(RequestContext *context, const StoredBelief *stored,
                                  size_t summary_length, bool must_exist) {
    if (context->out.failed || !request_is_ok(context) || !check_storable(context, stored))
        return COMMIT_DONE;
    const StoreStatus status = put_record(context, stored, summary_length, must_exist);
    if (status == STORE_CONFLICT)
        return check_change_complete(context, !request_is_cancelled(context)) ? COMMIT_CONFLICT
                                                                              : COMMIT_DONE;
    if (status == STORE_NOT_FOUND)
        reject_unknown_map(context, stored->map, "/map");
    if (problem_check_store(&context->problem, status)) {
        etag_set(context, stored->version);
        context->response->localization_status = get_status_name(stored_belief_get_status(stored));
    }
    return COMMIT_DONE;
}

// Does not decode the record, so it also removes a damaged one.
void remove_belief(RequestContext *context) {
    Store *store = context->store;
    StoreStatus status = STORE_NOT_FOUND;
    while (status == STORE_NOT_FOUND &&
           check_change_complete(context, !request_is_cancelled(context))) {
        int64_t version = 0;
        bool exists = false;
        status = store->methods->version(store, COLLECTION_BELIEFS, context->id, &version, &exists);
        if (!check_found(context, status == STORE_OK && !exists ? STORE_NOT_FOUND : status) ||
            !etag_check_conditions(context, version))
            return;
        status = store->methods->remove(store, COLLECTION_BELIEFS, context->id, version);
    }
    problem_check_store(&context->problem, status);
}
