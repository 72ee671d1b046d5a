// POST /v1/score
#include "api/base/numeric.h"
#include "api/handlers/handlers.h"
#include "api/json/write.h"
#include "api/schema/geometry.h"
#include "api/schema/measurement_classes.h"
#include "api/schema/options.h"
#include "api/schema/posterior_request.h"

#include <stdckdint.h>

constexpr size_t DEADLINE_CHECK_INTERVAL = 64; // poses

typedef struct {
    relocd_pose *poses;
    size_t count;
    double *log_likelihoods, *inlier_fractions;
    size_t measurement_count;          // per pose
    relocd_measurement_class *classes; // nullptr unless `explain` is set
} Scores;

static Scores read_poses(RequestContext *context, Field field) {
    Scores scores = {.count = field_count_items(field, 1, MAX_SAMPLES)};
    scores.poses = request_allocate(context, scores.count, sizeof *scores.poses);
    scores.log_likelihoods = request_allocate(context, scores.count, sizeof(double));
    scores.inlier_fractions = request_allocate(context, scores.count, sizeof(double));
    Field item = field;
    for (size_t i = 0; i < scores.count && request_is_ok(context); i++) {
        item = i == 0 ? field_get_first(field) : field_get_next(item);
        scores.poses[i] = read_pose(item);
    }
    return scores;
}

// Returns the number of poses that were scored before the deadline.
static size_t score_poses(relocd_likelihood *likelihood, const RequestContext *context,
                          const Scores *scores) {
    size_t scored_count = 0;
    while (scored_count < scores->count && !request_is_cancelled(context)) {
        const size_t end = MIN(scored_count + DEADLINE_CHECK_INTERVAL, scores->count);
        relocd_likelihood_evaluate(likelihood, scores->poses + scored_count, end - scored_count,
                                   scores->log_likelihoods + scored_count);
        for (; scored_count < end; scored_count++) {
            scores->inlier_fractions[scored_count] =
                relocd_likelihood_compute_inlier_fraction(likelihood, scores->poses[scored_count]);
            if (scores->classes)
                relocd_likelihood_classify(likelihood, scores->poses[scored_count],
                                           scores->classes +
                                               scored_count * scores->measurement_count);
        }
    }
    return scored_count;
}

static void write_scores(RequestContext *context, const PosteriorRequest *request,
                         const relocd_likelihood *likelihood, const Scores *scores,
                         size_t scored_count) {
    Buffer *out = &context->out;
    json_begin_object(out, nullptr);
    json_write_numbers(out, "log_likelihoods", scores->log_likelihoods, scored_count);
    json_write_number(out, "off_map_log_likelihood", relocd_likelihood_get_log_off_map(likelihood));
    json_write_numbers(out, "fits", scores->inlier_fractions, scored_count);
    if (scores->classes) {
        json_begin_array(out, "readings");
        for (size_t i = 0; i < scored_count; i++)
            write_measurement_classes(out, nullptr, scores->classes + i * scores->measurement_count,
                                      scores->measurement_count);
        json_end_array(out);
    }
    begin_diagnostics(context, request->seed, scored_count == scores->count);
    json_end_object(out);
    json_end_object(out);
}

void handle_score(RequestContext *context) {
    const Field body = request_parse_body(context, POSTERIOR_FIELDS " poses explain");
    Scores scores = read_poses(context, field_get(body, "poses"));
    const bool explain = field_read_bool_or(field_get(body, "explain"), false);
    const PosteriorRequest *request = read_posterior_request(context, body);
    if (!request)
        return;

    scores.measurement_count = relocd_count_measurements(&request->perception);
    size_t class_count = 0;
    if (ckd_mul(&class_count, scores.count, scores.measurement_count))
        class_count = SIZE_MAX;
    if (explain && class_count > MAX_CLASSIFIED_MEASUREMENTS)
        field_fail(field_get(body, "explain"),
                   "would give %zu readings; the limit is %d. Send fewer poses at a time",
                   class_count, MAX_CLASSIFIED_MEASUREMENTS);
    if (explain)
        scores.classes = request_allocate(context, class_count, sizeof(relocd_measurement_class));
    relocd_likelihood *likelihood = nullptr;
    if (request_is_ok(context) &&
        problem_check(&context->problem,
                      relocd_likelihood_create(&context->library_context, request->map,
                                               &request->perception, &request->config.model,
                                               &likelihood)))
        write_scores(context, request, likelihood, &scores,
                     score_poses(likelihood, context, &scores));
    relocd_likelihood_destroy(likelihood);
}
