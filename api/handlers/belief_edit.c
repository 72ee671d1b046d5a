// Changes that need no map: resample, transform and DELETE.
#include "api/handlers/handlers.h"
#include "api/repository/beliefs.h"
#include "api/request/etag.h"
#include "api/schema/belief_summary.h"
#include "api/schema/geometry.h"
#include "api/schema/options.h"

typedef struct Edit {
    relocd_status (*apply)(const struct Edit *edit, StoredBelief *stored, relocd_belief **next);
    size_t count; // 0 to keep the particle count
    bool has_seed;
    uint64_t seed;
    relocd_pose transform;
    ExportOptions exports;
} Edit;

static CommitResult try_edit(RequestContext *context, const Edit *edit, StoredBelief *stored) {
    relocd_belief *next = nullptr;
    if (!load_current_belief(context, stored) || !etag_check_conditions(context, stored->version) ||
        !problem_check(&context->problem, edit->apply(edit, stored, &next)))
        return COMMIT_DONE;
    stored_belief_replace(stored, next);
    const size_t summary_length = begin_belief_change(context, stored);
    end_summary(context, stored, (ResponseOptions){.exports = &edit->exports});
    return commit_belief_change(context, stored, summary_length, true);
}

static void run_edit(RequestContext *context, Field body, Edit *edit) {
    edit->exports = read_export_options(body);
    read_timeout(context, body);
    for (CommitResult commit = COMMIT_CONFLICT; commit == COMMIT_CONFLICT;) {
        StoredBelief stored = {};
        commit = try_edit(context, edit, &stored);
        stored_belief_free(&stored);
    }
}

static relocd_status apply_resample(const Edit *edit, StoredBelief *stored, relocd_belief **next) {
    if (edit->has_seed)
        stored->seed = edit->seed;
    const size_t count =
        edit->count ? edit->count : relocd_belief_get_particles(stored->belief).count;
    return relocd_belief_resample(nullptr, stored->belief, count,
                                  edit->has_seed ? &edit->seed : nullptr, next);
}

void handle_belief_resample(RequestContext *context) {
    const Field body = request_parse_body(context, "count forward seed timeout_ms");
    Edit edit = {.apply = apply_resample, .has_seed = field_is_present(field_get(body, "seed"))};
    edit.count = field_read_integer_or(field_get(body, "count"), 1, MAX_PARTICLES, 0);
    edit.seed = read_seed(body);
    run_edit(context, body, &edit);
}

static relocd_status apply_transform(const Edit *edit, StoredBelief *stored, relocd_belief **next) {
    return relocd_belief_transform(nullptr, stored->belief, edit->transform, next);
}

void handle_belief_transform(RequestContext *context) {
    const Field body = request_parse_body(context, "pose forward timeout_ms");
    Edit edit = {.apply = apply_transform, .transform = read_pose(field_get(body, "pose"))};
    run_edit(context, body, &edit);
}

void handle_belief_delete(RequestContext *context) {
    remove_belief(context);
    context->response->status = 204;
}
