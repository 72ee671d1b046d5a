// POST /v1/localize
#include "api/handlers/handlers.h"
#include "api/json/write.h"
#include "api/schema/export.h"
#include "api/schema/geometry.h"
#include "api/schema/map_selection.h"
#include "api/schema/measurement_classes.h"
#include "api/schema/model.h"
#include "api/schema/options.h"
#include "api/schema/perception.h"
#include "api/schema/prior.h"

typedef struct {
    relocd_localize_config config;
    MapList maps;
    relocd_perception perception;
    bool explain;
    ExportOptions exports;
} LocalizeRequest;

static relocd_step read_step(RequestContext *context, Field field) {
    field_expect_object(field, "odometry perception");
    const PerceptionOptions options = {.odometry = field_get(field, "odometry"),
                                       .allows_empty = true};
    relocd_step step = {.odometry = read_pose(options.odometry)};
    step.perception = read_perception(context, field_get(field, "perception"), options);
    return step;
}

// Reads the `previous_steps` and `odometry` members of `body`.
static void read_previous_steps(RequestContext *context, Field body,
                                relocd_localize_config *config) {
    const Field odometry = field_get(body, "odometry");
    if (field_is_present(odometry))
        config->odometry = read_pose(odometry);
    const Field list = field_get(body, "previous_steps");
    const size_t count =
        field_is_present(list) ? field_count_items(list, 0, MAX_PREVIOUS_STEPS) : 0;
    if (count == 0)
        return;
    if (!field_is_present(odometry))
        field_raise(odometry, ERROR_MISSING_FIELD,
                    "is required with `previous_steps`; give the odometry pose at `perception`");
    relocd_step *steps = request_allocate(context, count, sizeof *steps);
    Field item = field_get_first(list);
    for (size_t i = 0; steps && i < count; i++, item = field_get_next(item))
        steps[i] = read_step(context, item);
    config->previous_steps = steps;
    config->previous_step_count = count;
}

static void read_localize_request(RequestContext *context, LocalizeRequest *request) {
    const Field body = request_parse_body(
        context,
        "map maps perception odometry previous_steps region model prior count max_hypotheses "
        "tolerance min_probability explain forward seed timeout_ms");
    relocd_localize_config *config = &request->config;
    *config = relocd_get_default_localize_config();
    request->perception =
        read_perception(context, field_get(body, "perception"),
                        (PerceptionOptions){.odometry = field_get(body, "odometry")});
    read_previous_steps(context, body, config);

    config->model = read_model(field_get(body, "model"), config->model);
    config->region = read_region(field_get(body, "region"));
    config->thresholds = read_thresholds(body, config->thresholds);
    config->sample_count =
        field_read_integer_or(field_get(body, "count"), 0, MAX_SAMPLES, config->sample_count);
    config->max_hypotheses = field_read_integer_or(field_get(body, "max_hypotheses"), 1,
                                                   MAX_HYPOTHESES, config->max_hypotheses);
    config->seed = read_seed(body);
    read_timeout(context, body);
    request->explain = field_read_bool_or(field_get(body, "explain"), false);
    request->exports = read_export_options(body);
    read_maps(context, body, &request->maps);
    config->priors = read_priors(context, body, request->maps.references, request->maps.count,
                                 &config->prior_count);
    for (size_t m = 0; m < request->maps.count; m++)
        check_model(context, &config->model, request->maps.maps[m]);
}

static void write_samples(Buffer *out, const relocd_localization_result *result,
                          const MapList *maps) {
    json_write_poses(out, "samples", result->samples, result->sample_count);
    if (!maps->is_list)
        return;
    json_begin_array(out, "sample_maps");
    for (size_t i = 0; i < result->sample_count; i++)
        json_write_string(out, nullptr, maps->references[result->sample_map_indices[i]].id);
    json_end_array(out);
}

static void write_result(RequestContext *context, const LocalizeRequest *request,
                         const relocd_localization_result *result) {
    const relocd_localize_config *config = &request->config;
    const relocd_hypothesis *first = result->hypothesis_count > 0 ? result->hypotheses : nullptr;
    const PoseEstimate estimate = {.localization_status = result->status,
                                   .probability = result->probability,
                                   .off_map_probability = result->off_map_probability,
                                   .best = result->status == RELOCD_LOST ? nullptr : first,
                                   .hypotheses = result->hypotheses,
                                   .hypothesis_count = result->hypothesis_count,
                                   .maps = request->maps.references};
    Buffer *out = &context->out;
    json_begin_object(out, nullptr);
    write_pose_estimate(out, &estimate);
    write_samples(out, result, &request->maps);
    if (request->explain && first)
        write_classification(context, request->maps.maps[first->map_index], &request->perception,
                             &config->model, first->pose);
    else if (request->explain)
        json_write_null(out, "readings");
    write_exports(out, &request->exports, &estimate);
    begin_diagnostics(context, config->seed, result->complete);
    json_end_object(out);
    json_end_object(out);
    context->response->localization_status = get_status_name(result->status);
}

void handle_localize(RequestContext *context) {
    LocalizeRequest request = {};
    read_localize_request(context, &request);
    relocd_localization_result result;
    if (!request_is_ok(context) ||
        !problem_check(&context->problem,
                       relocd_localize(&context->library_context, request.maps.maps,
                                       request.maps.count, &request.perception, &request.config,
                                       &result)))
        return;
    write_result(context, &request, &result);
    relocd_localization_result_free(&result);
}
