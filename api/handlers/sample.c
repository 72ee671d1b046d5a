// POST /v1/sample
#include "api/handlers/handlers.h"
#include "api/json/write.h"
#include "api/schema/geometry.h"
#include "api/schema/options.h"
#include "api/schema/posterior_request.h"
#include "api/schema/sampler_diagnostic.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

// In the order of relocd_sampling_method.
#define METHOD_NAMES                                                                               \
    "exact rejection importance metropolis metropolis_hastings metropolis_within_gibbs "           \
    "gibbs_rejection gibbs_grid"

static bool method_has_chains(relocd_sampling_method method) {
    return method >= RELOCD_METHOD_METROPOLIS;
}

// Returns member `name` of `body`. Rejects it unless it `applies`, so that it is never ignored.
static Field get_method_option(Field body, const char *name, bool applies, const char *methods) {
    const Field field = field_get(body, name);
    if (field_is_present(field) && !applies)
        field_fail(field, "is only for %s; leave it out, or change `method`", methods);
    return field;
}

static void read_proposal(Field body, relocd_sampler_config *config) {
    const bool rejection = config->method == RELOCD_METHOD_REJECTION;
    const Field field =
        get_method_option(body, "proposal", rejection || config->method == RELOCD_METHOD_IMPORTANCE,
                          "`rejection` and `importance`");
    if (field_get_kind(field) == FIELD_OBJECT) {
        config->proposal = RELOCD_PROPOSAL_GAUSSIAN;
        if (field_expect_object(field, "pose covariance"))
            read_gaussian(field, &config->gaussian);
    } else if (field_read_choice_or(field, rejection ? "uniform" : "uniform envelope", 1) == 0) {
        config->proposal = RELOCD_PROPOSAL_UNIFORM;
    }
    config->log_k = log(field_read_number_or(get_method_option(body, "k", rejection, "`rejection`"),
                                             DBL_MIN, DBL_MAX, NAN));
}

static void read_chains(Field body, relocd_sampler_config *config, relocd_pose *initial) {
    const bool chains = method_has_chains(config->method);
    const char *methods = "the Metropolis and Gibbs methods";
    config->chain_count =
        field_read_integer_or(get_method_option(body, "chains", chains, methods), 1,
                              MIN(config->sample_count, MAX_CHAINS), RELOCD_AUTOMATIC);
    config->burn_in = field_read_integer_or(get_method_option(body, "burn_in", chains, methods), 0,
                                            MAX_CHAIN_STEPS, RELOCD_AUTOMATIC);
    config->thin = field_read_integer_or(get_method_option(body, "thin", chains, methods), 1,
                                         MAX_CHAIN_STEPS, RELOCD_AUTOMATIC);
    const Field start = get_method_option(body, "initial", chains, methods);
    if (field_is_present(start)) {
        *initial = read_pose(start);
        config->initial = initial;
    }
    get_method_option(body, "steps", config->method == RELOCD_METHOD_GIBBS_GRID, "`gibbs_grid`");
    config->steps = read_steps(body);
}

static void write_chains(Buffer *out, const relocd_sampler_config *config,
                         const relocd_samples *samples) {
    const relocd_chain_report *report = &samples->chains;
    json_write_number(out, "r_hat", report->r_hat);
    json_write_bool(out, "converged",
                    samples->complete && samples->diagnostic == RELOCD_DIAGNOSTIC_NONE);
    json_begin_array(out, "chain_lengths");
    for (size_t chain = 0; chain < report->chain_count; chain++)
        json_write_integer(out, nullptr, relocd_samples_get_chain_length(samples, chain));
    json_end_array(out);
    json_write_integer(out, "burn_in", report->burn_in);
    json_write_integer(out, "thin", report->thin);
    json_write_integer(out, "modes", report->mode_count);
    json_write_number(out, "share_error", isnan(report->r_hat) ? NAN : report->mode_weight_error);
    if (config->method != RELOCD_METHOD_GIBBS_GRID)
        return;
    json_begin_array(out, "grid");
    for (size_t axis = 0; axis < 3; axis++)
        json_write_integer(out, nullptr, report->bin_counts[axis]);
    json_end_array(out);
}

static void write_samples(RequestContext *context, const relocd_sampler_config *config,
                          const relocd_samples *samples) {
    Buffer *out = &context->out;
    json_begin_object(out, nullptr);
    json_write_poses(out, "samples", samples->poses, samples->count);
    if (config->method == RELOCD_METHOD_IMPORTANCE)
        json_write_numbers(out, "weights", samples->weights, samples->count);
    begin_diagnostics(context, config->seed, samples->complete);
    json_write_number(out, "acceptance_rate", samples->acceptance_rate);
    json_write_number(out, "effective_sample_size", samples->effective_sample_size);
    if (method_has_chains(config->method))
        write_chains(out, config, samples);
    else
        json_write_number(out, "log_evidence", samples->log_evidence);
    if (config->method == RELOCD_METHOD_REJECTION)
        json_write_number(out, "k", exp(samples->log_k));
    write_warnings(out, samples);
    json_end_object(out);
    json_end_object(out);
}

void handle_sample(RequestContext *context) {
    const double default_timeout_ms = context->timeout_ms;
    const Field body = request_parse_body(
        context, POSTERIOR_FIELDS " " POSTERIOR_PRIOR_FIELDS
                                  " method count proposal k chains initial burn_in thin steps");
    relocd_sampler_config config = relocd_get_default_sampler_config();
    relocd_pose initial;
    config.method = (relocd_sampling_method)field_read_choice_or(field_get(body, "method"),
                                                                 METHOD_NAMES, RELOCD_METHOD_EXACT);
    config.sample_count =
        field_read_integer_or(field_get(body, "count"), 1, MAX_SAMPLES, config.sample_count);
    read_proposal(body, &config);
    read_chains(body, &config, &initial);
    PosteriorRequest *request = read_posterior_request(context, body);
    if (!request || !create_posterior(context, request))
        return;
    config.seed = request->seed;
    // A timeout below the default requests a partial result, so it must not reject the job.
    config.max_seconds = MAX(context->timeout_ms, default_timeout_ms) / 1e3;

    relocd_samples samples;
    const relocd_status status =
        relocd_posterior_sample(&context->library_context, request->posterior, &config, &samples);
    if (status == RELOCD_TOO_LARGE)
        reject_sampling(context, &config, &samples);
    if (problem_check(&context->problem, status))
        write_samples(context, &config, &samples);
    relocd_samples_free(&samples);
}
