#include "core/sampler/sample.h"

#include "core/sampler/chains.h"
#include "core/sampler/importance.h"
#include "core/sampler/rejection.h"

SamplerConfig relocd_get_default_sampler_config(void) {
    return (SamplerConfig){.sample_count = 1000,
                           .max_seconds = 10,
                           .log_k = NAN,
                           .chain_count = RELOCD_AUTOMATIC,
                           .burn_in = RELOCD_AUTOMATIC,
                           .thin = RELOCD_AUTOMATIC};
}

double get_envelope_draw_count(const SamplerConfig *config) {
    // Chains start from a few hundred. Importance sampling keeps what exact sampling would reject,
    // so it needs an envelope that hardly anything is rejected under.
    if (config->method == RELOCD_METHOD_IMPORTANCE)
        return 1e6;
    return config->method == RELOCD_METHOD_EXACT ? (double)config->sample_count
                                                 : MIN_CHAIN_DRAW_COUNT;
}

static Status sample_exactly(Sampling *job) {
    Samples *samples = job->samples;
    Draws draws = {.poses = samples->poses, .requested_count = job->config->sample_count};
    const Status status = sampling_draw_exact(job, &draws);
    samples->count = draws.count;
    samples->effective_sample_size = (double)draws.count;
    samples->acceptance_rate = (double)draws.count / max_double((double)draws.proposals, 1);
    return status;
}

static Status run_method(Sampling *job) {
    switch (job->config->method) {
    case RELOCD_METHOD_EXACT:
        return sample_exactly(job);
    case RELOCD_METHOD_REJECTION:
        return sample_by_rejection(job);
    case RELOCD_METHOD_IMPORTANCE:
        return sample_by_importance(job);
    default:
        return sample_by_chains(job);
    }
}

Status sample_target(Target *target, const SamplerConfig *config, const Context *context,
                     Samples *samples) {
    *samples = (Samples){.log_evidence = NAN, .log_k = NAN, .chains.r_hat = NAN};
    // An envelope whose search was cancelled may miss whole modes, so nothing is drawn from it.
    if (context_is_cancelled(context))
        return RELOCD_OK;
    samples->complete = true;
    Sampling job = {.target = target,
                    .config = config,
                    .context = context,
                    .random = random_seeded(config->seed),
                    .samples = samples};
    if (config->proposal == RELOCD_PROPOSAL_GAUSSIAN &&
        !gaussian_init(&job.gaussian, config->gaussian.mean, &config->gaussian.covariance))
        return RELOCD_INVALID_ARGUMENT;
    samples->poses = context_allocate(context, config->sample_count, sizeof *samples->poses);
    const Status status = samples->poses ? run_method(&job) : RELOCD_OUT_OF_MEMORY;
    if (status != RELOCD_OK)
        relocd_samples_free(samples);
    return status;
}

void relocd_samples_free(Samples *samples) {
    memory_free(samples->poses);
    memory_free(samples->weights);
    samples->poses = nullptr;
    samples->weights = nullptr;
}
