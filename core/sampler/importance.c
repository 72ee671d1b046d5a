// Keeps every draw from q, with the weight p / q.
#include "core/sampler/importance.h"

#include "core/base/log_space.h"
#include "core/sampler/proposal.h"

// The envelope is at least this fine, so that its estimate of the evidence can check ours.
constexpr double MIN_DRAW_COUNT = 2000;
// A poor proposal costs rejection sampling only time, but here it costs a sample.
constexpr double REFINEMENT_FACTOR = 10;
constexpr double MAX_DRAW_COUNT = 1e6;
// Weights are uneven if the effective sample size is below both this count and this fraction.
constexpr double MIN_EFFECTIVE_COUNT = 100;
constexpr double MIN_EFFECTIVE_FRACTION = 0.1;
// Even weights can hide a mode that the proposal missed; the evidence then falls short.
constexpr double EVIDENCE_TOLERANCE_NATS = 0.25; // nats
constexpr double NEGLIGIBLE_NATS = -60;          // nats under the peak

// Each of these writes `count` more poses with their log weights.
static void draw_from_envelope(Sampling *job, const Proposer *proposer, size_t count) {
    Samples *samples = job->samples;
    const double log_mass = proposer_log_mass(proposer);
    Proposal proposals[BATCH_SIZE];
    proposer_draw(proposer, &job->random, proposals, count);
    for (size_t i = 0; i < count; i++) {
        samples->poses[samples->count] = proposals[i].pose;
        samples->weights[samples->count++] = log_mass + log(proposals[i].acceptance);
    }
}

static void draw_from_proposal(Sampling *job, const ParametricProposal *proposal,
                               double log_threshold, size_t count) {
    Samples *samples = job->samples;
    Pose *poses = samples->poses + samples->count;
    double log_proposals[BATCH_SIZE];
    double log_densities[BATCH_SIZE];
    for (size_t i = 0; i < count; i++)
        log_proposals[i] = proposal_draw(proposal, &job->random, &poses[i]);
    target_evaluate(job->target, poses, count, log_threshold, log_densities);
    for (size_t i = 0; i < count; i++)
        samples->weights[samples->count++] = log_densities[i] - log_proposals[i];
}

static Status normalize_weights(Sampling *job) {
    Samples *samples = job->samples;
    LogSum sum = log_sum_zero();
    for (size_t i = 0; i < samples->count; i++)
        log_sum_add(&sum, samples->weights[i]);
    const double log_total = log_sum_total(sum);
    if (log_total == -INFINITY) {
        samples->count = 0;
        return samples->complete ? sampling_reject(job, RELOCD_DIAGNOSTIC_NO_WEIGHT) : RELOCD_OK;
    }
    double squares = 0;
    for (size_t i = 0; i < samples->count; i++) {
        samples->weights[i] = exp(samples->weights[i] - log_total);
        squares += square(samples->weights[i]);
    }
    const double count = (double)samples->count;
    samples->acceptance_rate = 1;
    samples->effective_sample_size = min_double(1 / squares, count);
    samples->log_evidence = log_total - log(count);
    const double shortfall = job->target->envelope.log_estimate - samples->log_evidence;
    const bool has_missed_mass =
        job->config->proposal != RELOCD_PROPOSAL_DEFAULT &&
        shortfall > EVIDENCE_TOLERANCE_NATS + 2 / sqrt(samples->effective_sample_size);
    if (has_missed_mass || samples->effective_sample_size <
                               min_double(MIN_EFFECTIVE_COUNT, MIN_EFFECTIVE_FRACTION * count))
        samples->diagnostic = RELOCD_DIAGNOSTIC_UNEVEN_WEIGHTS;
    return RELOCD_OK;
}

Status sample_by_importance(Sampling *job) {
    const SamplerConfig *config = job->config;
    const Envelope *envelope = &job->target->envelope;
    const bool uses_envelope = config->proposal == RELOCD_PROPOSAL_DEFAULT;
    Samples *samples = job->samples;
    samples->weights =
        context_allocate_zeroed(job->context, config->sample_count, sizeof *samples->weights);
    if (!samples->weights)
        return RELOCD_OUT_OF_MEMORY;
    Proposer *proposer = nullptr;
    const double draws = uses_envelope ? clamp(REFINEMENT_FACTOR * (double)config->sample_count,
                                               REFINEMENT_FACTOR * MIN_DRAW_COUNT, MAX_DRAW_COUNT)
                                       : MIN_DRAW_COUNT;
    Status status = target_refine(job->target, draws, job->context);
    if (status == RELOCD_OK)
        status = proposer_create(job->context, envelope, 1, &proposer);
    if (status != RELOCD_OK)
        return status;
    const ParametricProposal proposal = make_proposal(
        envelope->density, config->proposal == RELOCD_PROPOSAL_GAUSSIAN ? &job->gaussian : nullptr);
    const double log_threshold = envelope_get_peak(envelope).low + NEGLIGIBLE_NATS;
    while (samples->count < config->sample_count && !sampling_should_stop(job, BATCH_SIZE)) {
        const size_t count = min_size(config->sample_count - samples->count, BATCH_SIZE);
        if (uses_envelope)
            draw_from_envelope(job, proposer, count);
        else
            draw_from_proposal(job, &proposal, log_threshold, count);
    }
    proposer_destroy(proposer);
    return normalize_weights(job);
}
