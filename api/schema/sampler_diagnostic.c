#include "api/schema/sampler_diagnostic.h"

#include "api/json/write.h"

#include <math.h>

static void reject_as_too_slow(RequestContext *context, const relocd_sampler_config *config,
                               const relocd_samples *samples) {
    const ErrorCode error = {422, "job_too_large"};
    if (config->method == RELOCD_METHOD_REJECTION)
        problem_raise(&context->problem, error, "/method",
                      "Rejection would accept about %.1g of its proposals here, and need about "
                      "%.2g s. Use the method `exact`, whose proposal follows the posterior; or "
                      "narrow the region.",
                      samples->acceptance_rate, samples->estimated_seconds);
    else
        problem_raise(&context->problem, error, "/count",
                      "The job would take about %.2g s. %s, narrow the region, or raise "
                      "`timeout_ms`.",
                      samples->estimated_seconds,
                      config->method == RELOCD_METHOD_EXACT
                          ? "Take the `samples` of /v1/localize, ask for fewer, use a larger sigma"
                          : "Use the method `exact`, ask for fewer steps");
}

void reject_sampling(RequestContext *context, const relocd_sampler_config *config,
                     const relocd_samples *samples) {
    Problem *problem = &context->problem;
    const size_t *bins = samples->chains.bin_counts;
    switch (samples->diagnostic) {
    case RELOCD_DIAGNOSTIC_TOO_SLOW:
        reject_as_too_slow(context, config, samples);
        break;
    case RELOCD_DIAGNOSTIC_K_TOO_SMALL:
        problem_raise(problem, (ErrorCode){422, "k_too_small"}, "/k",
                      "`k` is too small: the likelihood rises above k q(z), which would bias the "
                      "samples. Leave it out to have it worked out, or give at least %.6g.",
                      1.00001 * exp(samples->log_k));
        break;
    case RELOCD_DIAGNOSTIC_GRID_TOO_LARGE:
        problem_raise(problem, (ErrorCode){422, "grid_too_large"}, "/steps",
                      "A grid of %zu x %zu x %zu cells is over the limit of %d. Use the method "
                      "`exact`, or larger steps, or a smaller region.",
                      bins[0], bins[1], bins[2], RELOCD_MAX_GRID_CELLS);
        break;
    case RELOCD_DIAGNOSTIC_IMPOSSIBLE_INITIAL:
        problem_raise(problem, ERROR_INVALID, "/initial",
                      "`initial` is impossible: it is outside the region, or not on a free cell. "
                      "Move it, or leave it out to start from exact draws.");
        break;
    case RELOCD_DIAGNOSTIC_NO_WEIGHT:
        problem_raise(problem, (ErrorCode){422, "no_weight"}, "/proposal",
                      "No proposal was a possible pose. Ask for more samples, leave `proposal` "
                      "out, or use the method `exact`.");
        break;
    default:
        break;
    }
}

static const char *get_warning(relocd_sampler_diagnostic diagnostic) {
    switch (diagnostic) {
    case RELOCD_DIAGNOSTIC_UNEVEN_WEIGHTS:
        return "The proposal fits the posterior too poorly for these weights to be trusted. Use "
               "the method `exact`, or more samples from the proposal `envelope`.";
    case RELOCD_DIAGNOSTIC_SHORT_CHAINS:
        return "The chains are too short to tell whether they have mixed. Ask for at least 4 "
               "samples a chain, or use the method `exact`.";
    case RELOCD_DIAGNOSTIC_NOT_MIXED:
        return "The chains have not mixed, so these samples may misrepresent the posterior. Use "
               "the method `exact`, or raise `thin` and `burn_in`.";
    case RELOCD_DIAGNOSTIC_WRONG_MODE_WEIGHTS:
        return "The chains have not mixed between the modes, which are out of proportion. Use the "
               "method `exact` or `metropolis_hastings`, or more chains and no `initial`.";
    default:
        return nullptr;
    }
}

void write_warnings(Buffer *out, const relocd_samples *samples) {
    json_begin_array(out, "warnings");
    if (!samples->complete)
        json_write_string(
            out, nullptr,
            "Time ran out, so there are fewer samples than asked for. Raise `timeout_ms`, "
            "or ask for less; `exact` is the quickest method.");
    if (get_warning(samples->diagnostic))
        json_write_string(out, nullptr, get_warning(samples->diagnostic));
    json_end_array(out);
}
