// Runs many chains in parallel. By default they start from stratified exact draws, so they follow
// the target from their first step, and have the modes' weights even if they never cross between
// modes.
#include "core/sampler/chains.h"

#include "core/sampler/chain_method.h"
#include "core/sampler/mixing.h"

#include <string.h>

constexpr int DRAWS_PER_CHAIN = 4;
constexpr int MAX_DEFAULT_CHAIN_COUNT = 1024;
// From the caller's `initial` pose.
constexpr int COLD_CHAINS = 4;
constexpr int COLD_BURN_IN = 1000;
// Chains with fewer samples, each or in total, are assessed with the poses in between too.
constexpr int MIN_ASSESSED_LENGTH = 16;
constexpr int MIN_ASSESSED_POSES = 256;

// Thinning aims at this R-hat. It stops after this much work, or this multiple of the first pass.
constexpr double TARGET_R_HAT = 1.06;
constexpr double THINNING_NANOSECONDS = 3e8;
constexpr double THINNING_PASSES = 8;

static const ChainMethod *const METHODS[RELOCD_METHOD_COUNT] = {
    [RELOCD_METHOD_METROPOLIS] = &METROPOLIS,
    [RELOCD_METHOD_METROPOLIS_HASTINGS] = &METROPOLIS_HASTINGS,
    [RELOCD_METHOD_METROPOLIS_WITHIN_GIBBS] = &METROPOLIS_WITHIN_GIBBS,
    [RELOCD_METHOD_GIBBS_REJECTION] = &GIBBS_REJECTION,
    [RELOCD_METHOD_GIBBS_GRID] = &GIBBS_GRID,
};

typedef struct {
    Sampling *job;
    const ChainMethod *method;
    Chains *chains;
    ChainStates *batches;
    size_t batch_count;
    size_t recorded, stride; // poses, of which every stride-th becomes a sample
} Run;

static bool may_thin(const SamplerConfig *config) {
    return config->thin == RELOCD_AUTOMATIC && config->chain_count == RELOCD_AUTOMATIC &&
           !config->initial;
}

static ChainReport plan_chains(const SamplerConfig *config, const ChainMethod *method) {
    ChainReport report = {.chain_count = config->chain_count,
                          .burn_in = config->burn_in,
                          .thin = config->thin,
                          .r_hat = NAN};
    if (report.chain_count == RELOCD_AUTOMATIC) {
        const size_t batches =
            min_size(config->sample_count / method->default_length, MAX_DEFAULT_CHAIN_COUNT) /
            BATCH_SIZE;
        const size_t default_count =
            config->initial ? COLD_CHAINS : BATCH_SIZE * (batches > 0 ? batches : 1);
        report.chain_count = min_size(default_count, config->sample_count / MIN_CHAIN_LENGTH);
    }
    report.chain_count =
        report.chain_count > 0 ? min_size(report.chain_count, config->sample_count) : 1;
    if (report.burn_in == RELOCD_AUTOMATIC)
        report.burn_in = config->initial ? COLD_BURN_IN : method->burn_in;
    if (report.thin == RELOCD_AUTOMATIC)
        report.thin = 1;
    return report;
}

// Sets the initial thinning, and allocates more poses if the samples are too few to assess.
static Status plan_thinning(Run *run) {
    Samples *samples = run->job->samples;
    const size_t chains = samples->chains.chain_count;
    const size_t length = (run->recorded + chains - 1) / chains;
    const size_t assessed_length = MIN_ASSESSED_POSES / chains > MIN_ASSESSED_LENGTH
                                       ? MIN_ASSESSED_POSES / chains
                                       : MIN_ASSESSED_LENGTH;
    if (length < assessed_length) {
        run->stride = (assessed_length + length - 1) / length;
        run->recorded = chains * length * run->stride;
        memory_free(samples->poses);
        samples->poses = context_allocate(run->job->context, run->recorded, sizeof *samples->poses);
    }
    samples->chains.thin = run->method->default_step_count * chains / run->recorded + 1;
    return samples->poses ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
}

static void keep_every_stride(const Run *run) {
    Samples *samples = run->job->samples;
    const size_t chains = samples->chains.chain_count;
    const size_t rows = samples->count / chains;
    samples->count = min_size(rows / run->stride * chains, run->job->config->sample_count);
    Pose *kept = samples->poses;
    for (size_t chain = 0; chain < chains; chain++)
        for (size_t i = 0; i < relocd_samples_get_chain_length(samples, chain); i++)
            *kept++ = samples->poses[chain * rows + i * run->stride];
    samples->chains.thin *= run->stride;
    samples->effective_sample_size =
        min_double(samples->effective_sample_size, (double)samples->count);
}

// Evenly spaced draws are a stratified sample, since modes_find has sorted them.
static Status initialize_states(Run *run, const Pose *draws, size_t draw_count) {
    Sampling *job = run->job;
    const size_t count = job->samples->chains.chain_count;
    const double phase = random_unit(&job->random);
    for (size_t chain = 0; chain < count; chain++) {
        const size_t stratum =
            (size_t)(((double)chain + phase) * (double)draw_count / (double)count);
        ChainStates *batch = &run->batches[chain / BATCH_SIZE];
        batch->poses[batch->count++] =
            job->config->initial ? *job->config->initial : draws[min_size(stratum, draw_count - 1)];
    }
    for (ChainStates *batch = run->batches; batch < run->batches + run->batch_count; batch++)
        target_evaluate(job->target, batch->poses, batch->count, -INFINITY, batch->log_densities);
    return run->batches->log_densities[0] > -INFINITY
               ? RELOCD_OK
               : sampling_reject(job, RELOCD_DIAGNOSTIC_IMPOSSIBLE_INITIAL);
}

static Status start_chains(Run *run) {
    Sampling *job = run->job;
    const size_t requested_count = DRAWS_PER_CHAIN * job->samples->chains.chain_count;
    Draws draws = {.requested_count = requested_count > MIN_CHAIN_DRAW_COUNT
                                          ? requested_count
                                          : MIN_CHAIN_DRAW_COUNT};
    draws.poses = context_allocate(job->context, draws.requested_count, sizeof *draws.poses);
    Status status = draws.poses ? sampling_draw_exact(job, &draws) : RELOCD_OUT_OF_MEMORY;
    job->samples->log_evidence = NAN;
    if (status == RELOCD_OK && job->samples->complete) {
        status =
            modes_find(job->context, job->target, draws.poses, draws.count, &run->chains->modes);
        if (status == RELOCD_OK)
            status = initialize_states(run, draws.poses, draws.count);
        if (status == RELOCD_OK && run->method->initialize)
            status = run->method->initialize(run->chains);
    }
    memory_free(draws.poses);
    return status;
}

// Returns false if the context is cancelled.
static bool advance_chains(Run *run, size_t steps) {
    for (size_t step = 0; step < steps; step++) {
        for (size_t b = 0; b < run->batch_count; b++) {
            const double before = run->chains->evaluations;
            run->method->step(run->chains, &run->batches[b]);
            if (sampling_should_stop(run->job, run->chains->evaluations - before))
                return false;
        }
    }
    return true;
}

// A rejected move records the same pose again. Cancellation ends all chains early.
static void record_chains(Run *run) {
    Samples *samples = run->job->samples;
    const size_t chains = samples->chains.chain_count;
    const size_t length = run->recorded / chains;
    const size_t remainder = run->recorded % chains;
    run->chains->proposed = run->chains->accepted = 0;
    size_t row = 0;
    for (; row < length + (remainder > 0) && advance_chains(run, samples->chains.thin); row++)
        for (size_t c = 0; c < (row < length ? chains : remainder); c++)
            samples->poses[c * length + min_size(c, remainder) + row] =
                run->batches[c / BATCH_SIZE].poses[c % BATCH_SIZE];
    samples->count = samples->complete ? run->recorded : row * chains;
    for (size_t c = 1; !samples->complete && c < chains; c++)
        memmove(samples->poses + c * row, samples->poses + c * length + min_size(c, remainder),
                row * sizeof(Pose));
    samples->acceptance_rate = run->chains->accepted / max_double(run->chains->proposed, 1);
}

// R-hat squared less one falls in proportion to the chains' length, so it tells what is needed.
static Status record_until_mixed(Run *run) {
    Samples *samples = run->job->samples;
    double remaining_nanoseconds = 0;
    for (;;) {
        const double before = run->chains->evaluations;
        record_chains(run);
        const Status status = assess_mixing(run->job->context, &run->chains->modes, samples);
        if (status != RELOCD_OK || !may_thin(run->job->config) || !samples->complete ||
            samples->diagnostic == RELOCD_DIAGNOSTIC_NONE ||
            samples->diagnostic == RELOCD_DIAGNOSTIC_SHORT_CHAINS)
            return status;
        const double used_nanoseconds =
            (run->chains->evaluations - before) * run->job->target->cost;
        if (remaining_nanoseconds == 0)
            remaining_nanoseconds =
                min_double(max_double(THINNING_NANOSECONDS, THINNING_PASSES * used_nanoseconds),
                           run->job->config->max_seconds * 1e9 / 4);
        remaining_nanoseconds -= used_nanoseconds;
        const double required_factor =
            (square(samples->chains.r_hat) - 1) / (square(TARGET_R_HAT) - 1);
        const double factor = clamp(round(required_factor), 2, 16);
        if (factor * used_nanoseconds >= remaining_nanoseconds)
            return RELOCD_OK;
        samples->chains.thin *= (size_t)factor;
    }
}

static Status run_chains(Run *run) {
    Sampling *job = run->job;
    const ChainReport *report = &job->samples->chains;
    const double steps = (double)report->chain_count * (double)report->burn_in +
                         (double)run->recorded * (double)report->thin;
    *run->chains = (Chains){.job = job, .density = job->target->envelope.density, .adapting = true};
    Status status = sampling_check_duration(job, steps * run->method->step_cost);
    if (status == RELOCD_OK)
        status = start_chains(run);
    job->samples->chains.mode_count = run->chains->modes.count;
    if (status != RELOCD_OK || !job->samples->complete || !advance_chains(run, report->burn_in))
        return status;
    run->chains->adapting = false;
    status = record_until_mixed(run);
    if (run->stride > 1)
        keep_every_stride(run);
    return status;
}

Status sample_by_chains(Sampling *job) {
    Run run = {.job = job,
               .method = METHODS[job->config->method],
               .recorded = job->config->sample_count,
               .stride = 1};
    job->samples->chains = plan_chains(job->config, run.method);
    run.batch_count = (job->samples->chains.chain_count + BATCH_SIZE - 1) / BATCH_SIZE;
    run.batches = context_allocate_zeroed(job->context, run.batch_count, sizeof *run.batches);
    run.chains = context_allocate_zeroed(job->context, 1, run.method->size);
    Status status = run.batches && run.chains ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
    if (status == RELOCD_OK && may_thin(job->config))
        status = plan_thinning(&run);
    if (status == RELOCD_OK)
        status = run_chains(&run);
    if (run.chains && run.method->release)
        run.method->release(run.chains);
    memory_free(run.chains);
    memory_free(run.batches);
    return status;
}
