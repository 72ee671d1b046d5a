// PUT /v1/beliefs/{id}
#include "api/handlers/handlers.h"
#include "api/repository/beliefs.h"
#include "api/request/etag.h"
#include "api/schema/belief_config.h"
#include "api/schema/belief_start.h"
#include "api/schema/belief_summary.h"
#include "api/schema/map_selection.h"
#include "api/schema/model.h"
#include "api/schema/options.h"
#include "api/schema/snapshot.h"

typedef struct {
    relocd_belief_config config;
    BeliefStartRequest initial;
    bool is_restore; // the body is a snapshot, with `state`
    SnapshotState state;
    bool has_seed;
    uint64_t seed;
    bool explain;
    ExportOptions exports;
    MapReference map;
} CreateRequest;

static void read_create_request(RequestContext *context, CreateRequest *request) {
    const Field body = request_parse_body(
        context, "map initial particles motion model resample recovery tolerance "
                 "min_probability state explain forward seed timeout_ms");
    request->config = read_belief_config(body);
    read_belief_start(context, field_get(body, "initial"), &request->initial);
    const Field state = field_get(body, "state");
    request->is_restore = field_is_present(state);
    if (request->is_restore && request->initial.start.type != RELOCD_START_PARTICLES)
        field_fail(state, "goes only with `initial/particles`; leave it out to start afresh");
    if (request->is_restore)
        read_snapshot_state(context, state, &request->state);
    request->has_seed = field_is_present(field_get(body, "seed"));
    request->initial.start.seed = request->seed = read_seed(body);
    read_timeout(context, body);
    request->explain = field_read_bool_or(field_get(body, "explain"), false);
    request->exports = read_export_options(body);
    const Field map = field_get(body, "map");
    if (field_get_kind(map) == FIELD_OBJECT)
        field_fail(map, "must be the id of a stored map; store it with PUT /v1/maps/{id} first");
    request->map = acquire_map(context, read_map_id(map), "/map");
    if (request->map.map)
        check_model(context, &request->config.model, request->map.map);
}

static bool restore_belief(RequestContext *context, const CreateRequest *request,
                           StoredBelief *stored) {
    const relocd_status status =
        snapshot_restore(&request->state, &request->config, request->initial.start.particles,
                         request->map.map, stored);
    return problem_check(&context->problem, status) &&
           (!request->has_seed ||
            problem_check(&context->problem, stored_belief_set_seed(stored, request->seed)));
}

static bool create_belief(RequestContext *context, const CreateRequest *request,
                          StoredBelief *stored, relocd_belief_report *report) {
    const relocd_belief_start *start = &request->initial.start;
    const relocd_status status =
        relocd_belief_create(&context->library_context, request->map.map, &request->config, start,
                             &stored->belief, report);
    if (status == RELOCD_IMPOSSIBLE && start->type == RELOCD_START_POSE)
        problem_raise(&context->problem, ERROR_INVALID, "/initial/covariance",
                      "The covariance must be positive semidefinite. Check that its diagonal "
                      "holds variances, none below 0.");
    stored->seed = request->seed;
    stored->perceived_at = start->perception ? PERCEIVED_NOW : 0;
    return problem_check(&context->problem, status) &&
           check_change_complete(context, report->complete);
}

static bool check_belief_limit(RequestContext *context) {
    size_t count = 0;
    const StoreStatus status =
        context->store->methods->count(context->store, COLLECTION_BELIEFS, &count);
    return problem_check_store(&context->problem, status) &&
           (count < MAX_BELIEFS ||
            problem_raise(&context->problem, (ErrorCode){409, "too_many_beliefs"}, "",
                          "The store holds %d beliefs, which is the limit. Delete some.",
                          MAX_BELIEFS));
}

// Does not decode the record that it replaces, so it also replaces a damaged one.
static CommitResult try_store(RequestContext *context, const CreateRequest *request,
                              StoredBelief *stored, const relocd_belief_report *report) {
    bool exists = false;
    const StoreStatus status = context->store->methods->version(
        context->store, COLLECTION_BELIEFS, context->id, &stored->version, &exists);
    if (!problem_check_store(&context->problem, status) ||
        !etag_check_conditions(context, exists ? stored->version : 0) ||
        (!exists && !check_belief_limit(context)))
        return COMMIT_DONE;
    const size_t summary_length = begin_belief_change(context, stored);
    if (request->explain)
        write_summary_classification(context, stored, request->map.map,
                                     request->initial.start.perception);
    end_summary(context, stored, (ResponseOptions){.exports = &request->exports, .report = report});
    context->response->status = exists ? 200 : 201;
    return commit_belief_change(context, stored, summary_length, exists);
}

void handle_belief_put(RequestContext *context) {
    CreateRequest request = {};
    StoredBelief stored = {};
    relocd_belief_report report = {};
    read_create_request(context, &request);
    if (request_is_ok(context) &&
        (request.is_restore ? restore_belief(context, &request, &stored)
                            : create_belief(context, &request, &stored, &report))) {
        stored_belief_set_map(&stored, request.map.id, request.map.revision);
        while (try_store(context, &request, &stored, &report) == COMMIT_CONFLICT)
            continue;
    }

    stored_belief_free(&stored);
}
