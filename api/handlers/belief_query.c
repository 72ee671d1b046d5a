// Read-only requests for a belief: its summary, samples, probabilities and snapshot.
#include "api/handlers/handlers.h"
#include "api/json/write.h"
#include "api/repository/beliefs.h"
#include "api/request/etag.h"
#include "api/schema/belief_summary.h"
#include "api/schema/geometry.h"
#include "api/schema/options.h"
#include "api/schema/snapshot.h"

#include <stdio.h>
#include <string.h>

constexpr size_t DEFAULT_SAMPLE_COUNT = 100;

// A GET has no body, so `forward` comes as JSON in the query.
static ExportOptions read_query_export_options(RequestContext *context) {
    static const char wrapper_format[] = "{\"forward\":%s}";
    const char *given = request_get_query(context, "forward");
    const size_t capacity = given ? sizeof wrapper_format + strlen(given) : 0;
    char *text = given ? request_allocate(context, capacity, 1) : nullptr;
    if (!text)
        return (ExportOptions){};
    (void)snprintf(text, capacity, wrapper_format, given);
    if (!document_parse(&context->document, text, strlen(text), &context->problem) &&
        context->problem.error.status == 400) {
        context->problem = (Problem){};
        problem_raise(&context->problem, ERROR_INVALID_QUERY, "",
                      "The query's `forward` must be JSON, such as {\"ros\":{}}.");
    }
    const Field body = field_get_root(&context->document);
    field_expect_object(body, "forward");
    return read_export_options(body);
}

void handle_belief_get(RequestContext *context) {
    const ExportOptions exports = read_query_export_options(context);
    StoredBelief stored = {};
    if (load_current_belief(context, &stored)) {
        begin_summary(&context->out, context->id, &stored);
        end_summary(context, &stored, (ResponseOptions){.exports = &exports});
        etag_set(context, stored.version);
    }
    stored_belief_free(&stored);
}

// Includes the localization status, which the particles alone do not determine.
static void begin_response(RequestContext *context, const StoredBelief *stored) {
    json_begin_object(&context->out, nullptr);
    json_write_integer(&context->out, "version", (uint64_t)stored->version);
    json_write_string(&context->out, "status", get_status_name(stored_belief_get_status(stored)));
    json_write_string(&context->out, "map", stored->map);
}

static void end_response(RequestContext *context, uint64_t seed) {
    begin_diagnostics(context, seed, true);
    json_end_object(&context->out);
    json_end_object(&context->out);
}

void handle_belief_sample(RequestContext *context) {
    const Field body = request_parse_body(context, "count seed timeout_ms");
    const size_t count =
        field_read_integer_or(field_get(body, "count"), 0, MAX_SAMPLES, DEFAULT_SAMPLE_COUNT);
    const uint64_t seed = read_seed(body);
    read_timeout(context, body);

    StoredBelief stored = {};
    relocd_pose *poses = load_current_belief(context, &stored)
                             ? request_allocate(context, count, sizeof *poses)
                             : nullptr;
    if (poses && count > 0)
        problem_check(&context->problem, relocd_belief_sample(&context->library_context,
                                                              stored.belief, seed, count, poses));
    if (request_is_ok(context)) {
        begin_response(context, &stored);
        json_write_poses(&context->out, "samples", poses, count);
        end_response(context, seed);
    }
    stored_belief_free(&stored);
}

static void write_probability(Buffer *out, const relocd_belief *belief, Field body) {
    enum { REGION };

    Field member = body;
    if (field_select_one(body, "region pose", &member) == REGION) {
        if (field_is_present(field_get(body, "tolerance")))
            field_fail(field_get(body, "tolerance"), "goes only with `pose`; leave it out");
        const relocd_region region = read_region(member);
        json_write_number(out, "probability",
                          relocd_belief_compute_probability_in(belief, &region));
        return;
    }
    const relocd_pose pose = read_pose(member);
    const relocd_tolerance tolerance =
        read_thresholds(body, relocd_belief_get_state(belief)->config.thresholds).tolerance;
    json_write_number(out, "probability",
                      relocd_belief_compute_probability_near(belief, pose, tolerance));
    json_write_bool(out, "holds", relocd_belief_has_particle(belief, pose));
}

void handle_belief_probability(RequestContext *context) {
    const Field body = request_parse_body(context, "region pose tolerance timeout_ms");
    read_timeout(context, body);
    StoredBelief stored = {};
    if (load_current_belief(context, &stored)) {
        begin_response(context, &stored);
        write_probability(&context->out, stored.belief, body);
        end_response(context, stored.seed);
    }
    stored_belief_free(&stored);
}

void handle_belief_snapshot(RequestContext *context) {
    StoredBelief stored = {};
    const relocd_map *map = load_belief_with_map(context, &stored);
    if (map) {
        write_snapshot(context, &stored, map);
        etag_set(context, stored.version);
    }
    stored_belief_free(&stored);
}
