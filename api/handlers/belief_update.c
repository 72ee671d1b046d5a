// POST /v1/beliefs/{id}/updates
#include "api/beliefs/digest.h"
#include "api/handlers/handlers.h"
#include "api/repository/beliefs.h"
#include "api/request/etag.h"
#include "api/schema/belief_summary.h"
#include "api/schema/geometry.h"
#include "api/schema/map_selection.h"
#include "api/schema/model.h"
#include "api/schema/options.h"
#include "api/schema/perception.h"
#include "api/schema/stamp.h"

#include <inttypes.h>

// `update` points to other members.
typedef struct {
    relocd_update update;
    relocd_pose motion;
    relocd_perception perception;
    const char *map; // nullptr to keep the current map
    IdempotencyKey idempotency_key;
    Field stamp;
    bool has_seed;
    uint64_t seed;
    bool explain;
    ExportOptions exports;
} UpdateRequest;

static void read_motion(Field body, UpdateRequest *request) {
    enum { ODOMETRY };
    if (!field_is_present(field_get(body, "odometry")) &&
        !field_is_present(field_get(body, "delta")))
        return;
    Field member = body;
    if (field_select_one(body, "odometry delta", &member) == ODOMETRY)
        request->update.odometry = &request->motion;
    else
        request->update.delta = &request->motion;
    request->motion = read_pose(member);
}

static void read_update(RequestContext *context, Field body, UpdateRequest *request) {
    relocd_update *update = &request->update;
    read_motion(body, request);
    update->odometry_reset = field_read_bool_or(field_get(body, "odometry_reset"), false);
    const Field perception = field_get(body, "perception");
    if (field_is_present(perception)) {
        request->perception = read_perception(
            context, perception,
            (PerceptionOptions){.odometry = field_get(body, "odometry"), .allows_empty = true});
        update->perception = &request->perception;
    }
    const Field map = field_get(body, "map");
    request->map = field_is_present(map) ? read_map_id(map) : nullptr;
    if (!update->odometry && !update->delta && !update->perception && !update->odometry_reset &&
        !request->map)
        field_raise(body, ERROR_MISSING_FIELD,
                    "needs `odometry` or `delta`, a `perception`, or both");
}

static void read_update_request(RequestContext *context, UpdateRequest *request) {
    const Field body =
        request_parse_body(context, "odometry delta perception method map odometry_reset stamp "
                                    "sequence explain forward seed timeout_ms");
    read_update(context, body, request);
    request->update.method = (relocd_update_method)field_read_choice_or(
        field_get(body, "method"), "importance rejection", RELOCD_UPDATE_IMPORTANCE);
    const Field sequence = field_get(body, "sequence");
    if (field_is_present(sequence) && request_is_ok(context))
        request->idempotency_key =
            (IdempotencyKey){.present = true,
                             .sequence = field_read_integer(sequence, 0, UINT64_MAX),
                             .digest = compute_json_digest(body)};
    request->stamp = field_get(body, "stamp");
    check_stamp(request->stamp);
    request->has_seed = field_is_present(field_get(body, "seed"));
    request->seed = request->has_seed ? read_seed(body) : 0;
    read_timeout(context, body);
    request->explain = field_read_bool_or(field_get(body, "explain"), false);
    request->exports = read_export_options(body);
}

// Raises a 409 for a sequence that is neither new nor a retry.
static bool is_retry(RequestContext *context, IdempotencyKey given, IdempotencyKey last) {
    if (!given.present || !last.present || given.sequence > last.sequence)
        return false;
    if (given.sequence < last.sequence)
        return problem_raise(
            &context->problem, (ErrorCode){409, "stale_sequence"}, "/sequence",
            "The belief is at sequence %" PRIu64 " already. Drop this update; or, "
            "if the sender has restarted, go on from there or PUT the belief anew.",
            last.sequence);
    return given.digest == last.digest ||
           problem_raise(&context->problem, (ErrorCode){409, "sequence_reused"}, "/sequence",
                         "Sequence %" PRIu64 " was applied with another body. Give each new "
                         "update a higher one, and send a retry unchanged.",
                         last.sequence);
}

static void end_response(RequestContext *context, const UpdateRequest *request,
                         const StoredBelief *stored, const relocd_map *map,
                         const relocd_belief_report *report) {
    write_stamp(&context->out, request->stamp);
    if (request->explain)
        write_summary_classification(context, stored, map, request->update.perception);
    end_summary(
        context, stored,
        (ResponseOptions){.exports = &request->exports, .report = report, .retry = !report});
}

static void respond_to_retry(RequestContext *context, const UpdateRequest *request,
                             StoredBelief *stored) {
    const MapReference reference = acquire_map(context, stored->map, "");
    if (!reference.map || !move_belief_to_map(context, stored, reference))
        return;
    context->out.size = 0;
    begin_summary(&context->out, context->id, stored);
    end_response(context, request, stored, reference.map, nullptr);
    etag_set(context, stored->version);
}

static bool check_update_status(RequestContext *context, relocd_status status,
                                const relocd_belief_report *report) {
    if (status == RELOCD_IMPOSSIBLE && report->attempt_count > 0)
        problem_raise(&context->problem, (ErrorCode){422, "impossible"}, "/perception",
                      "The perception is all but impossible from where the particles are: "
                      "rejection kept %zu of %zu attempts. The belief is as it was. The default "
                      "method can search for the robot.",
                      report->acceptance_count, report->attempt_count);
    return problem_check(&context->problem, status) &&
           check_change_complete(context, report->complete);
}

static bool apply_update(RequestContext *context, const UpdateRequest *request,
                         MapReference reference, StoredBelief *stored,
                         relocd_belief_report *report) {
    if (!move_belief_to_map(context, stored, reference))
        return false;
    if (request->has_seed &&
        !problem_check(&context->problem, stored_belief_set_seed(stored, request->seed)))
        return false;
    relocd_belief *next = nullptr;
    const relocd_status status = relocd_belief_update(
        &context->library_context, stored->belief, reference.map, &request->update, &next, report);
    if (!check_update_status(context, status, report))
        return false;
    stored_belief_replace(stored, next);
    if (request->idempotency_key.present)
        stored->idempotency_key = request->idempotency_key;
    if (report->perceived)
        stored->perceived_at = PERCEIVED_NOW;
    return true;
}

static CommitResult try_update(RequestContext *context, const UpdateRequest *request,
                               StoredBelief *stored) {
    if (!load_belief(context, stored))
        return COMMIT_DONE;
    // The If-Match of a retry has the previous version, so retries are detected first.
    if (is_retry(context, request->idempotency_key, stored->idempotency_key)) {
        respond_to_retry(context, request, stored);
        return COMMIT_DONE;
    }
    etag_check_conditions(context, stored->version);
    const MapReference reference = request->map ? acquire_map(context, request->map, "/map")
                                                : acquire_map(context, stored->map, "");
    relocd_belief_report report = {};
    if (!reference.map ||
        !check_model(context, &stored_belief_get_config(stored)->model, reference.map) ||
        !apply_update(context, request, reference, stored, &report))
        return COMMIT_DONE;
    const size_t summary_length = begin_belief_change(context, stored);
    end_response(context, request, stored, reference.map, &report);
    return commit_belief_change(context, stored, summary_length, true);
}

void handle_belief_update(RequestContext *context) {
    UpdateRequest request = {};
    read_update_request(context, &request);
    for (CommitResult commit = COMMIT_CONFLICT; commit == COMMIT_CONFLICT;) {
        StoredBelief stored = {};
        commit = try_update(context, &request, &stored);
        stored_belief_free(&stored);
    }
}
