// POST /v1/posterior
#include "api/handlers/handlers.h"
#include "api/image/heat_map.h"
#include "api/json/write.h"
#include "api/schema/options.h"
#include "api/schema/posterior_request.h"

constexpr int MIN_IMAGE_SIDE_PIXELS = 600;

// Returns a double, because the product of three valid counts can overflow.
static double count_cells(const relocd_bins axes[3]) {
    return (double)axes[0].count * (double)axes[1].count * (double)axes[2].count;
}

static bool compute_histogram(RequestContext *context, PosteriorRequest *request,
                              const relocd_histogram_config *config, relocd_histogram *histogram) {
    const relocd_status status = relocd_posterior_compute_histogram(
        &context->library_context, request->posterior, config, histogram);
    const relocd_bins *axes = histogram->axes;
    if (status == RELOCD_TOO_LARGE && count_cells(axes) > (double)RELOCD_MAX_GRID_CELLS)
        problem_raise(&context->problem, (ErrorCode){422, "grid_too_large"}, "/steps",
                      "A grid of %zu x %zu x %zu cells is over the limit of %d. Use larger "
                      "steps, a smaller region or a marginal, or draw `exact` samples from "
                      "/v1/sample.",
                      axes[0].count, axes[1].count, axes[2].count, RELOCD_MAX_GRID_CELLS);
    return problem_check(&context->problem, status);
}

static void write_axis(Buffer *out, const char *key, const relocd_bins *bins) {
    json_begin_object(out, key);
    json_write_metres(out, "low", bins->low);
    json_write_number(out, "step", bins->step);
    json_write_integer(out, "count", bins->count);
    json_end_object(out);
}

static void write_histogram(RequestContext *context, const relocd_histogram *histogram,
                            uint64_t seed) {
    Buffer *out = &context->out;
    json_begin_object(out, nullptr);
    write_axis(out, "x", &histogram->axes[0]);
    write_axis(out, "y", &histogram->axes[1]);
    write_axis(out, "theta", &histogram->axes[2]);
    json_write_numbers(out, "probabilities", histogram->probabilities,
                       histogram->complete ? (size_t)count_cells(histogram->axes) : 0);
    begin_diagnostics(context, seed, histogram->complete);
    json_write_number(out, "log_evidence", histogram->log_evidence);
    json_end_object(out);
    json_end_object(out);
}

static void draw_histogram(RequestContext *context, const PosteriorRequest *request,
                           CanvasConfig config, const relocd_histogram *histogram) {
    if (!histogram->complete) {
        problem_raise(&context->problem, (ErrorCode){422, "timed_out"}, "/timeout_ms",
                      "Time ran out before there was a picture. Raise `timeout_ms`, or narrow the "
                      "region.");
        return;
    }
    const relocd_region region = relocd_posterior_get_region(request->posterior);
    config.min_side = MIN_IMAGE_SIDE_PIXELS;
    config.extra_bounds = &(relocd_bounds){region.x, region.y};
    Canvas canvas;
    if (!canvas_draw_map(context, request->map, &config, &canvas))
        return;
    draw_heat_map(&canvas, histogram);
    canvas_respond(context, &canvas);
}

void handle_posterior(RequestContext *context) {
    const Field body = request_parse_body(context, POSTERIOR_FIELDS " " POSTERIOR_PRIOR_FIELDS
                                                                    " marginal steps format");
    const bool is_image = field_read_choice_or(field_get(body, "format"), "json png", 0) == 1;
    const int marginal = field_read_choice_or(field_get(body, "marginal"), "none xy theta",
                                              is_image ? RELOCD_MARGINAL_XY : RELOCD_MARGINAL_NONE);
    if (is_image && marginal != RELOCD_MARGINAL_XY)
        field_fail(field_get(body, "marginal"), "must be `xy` for a picture, or left out");
    const relocd_histogram_config config = {(relocd_marginal)marginal, read_steps(body)};
    const CanvasConfig canvas = read_canvas_config(context);
    PosteriorRequest *request = read_posterior_request(context, body);
    relocd_histogram histogram = {};
    if (!request || !create_posterior(context, request) ||
        !compute_histogram(context, request, &config, &histogram))
        return;
    if (is_image)
        draw_histogram(context, request, canvas, &histogram);
    else
        write_histogram(context, &histogram, request->seed);
    relocd_histogram_free(&histogram);
}
