// Draws z from q, and accepts it with probability p(z) / (k q(z)).
#include "core/sampler/rejection.h"

#include "core/sampler/proposal.h"

// The envelopes from which k and the expected acceptance rate are read are refined for this many
// draws.
constexpr double PILOT_DRAW_COUNT = 2000;
// Single-precision densities may exceed a bound by this much.
constexpr double ROUNDING_NATS = 1e-4;
// No uniform draw's logarithm is lower.
constexpr double MIN_LOG_VARIATE = -37;

static void bound_ratio(void *user_data, Box *boxes, size_t count, double log_threshold) {
    (void)log_threshold;
    const ParametricProposal *proposal = user_data;
    proposal->density->bound(proposal->density->user_data, boxes, count, -INFINITY);
    for (size_t i = 0; i < count; i++) {
        boxes[i].log_upper_bound -= proposal_get_lower_bound(proposal, &boxes[i]);
        boxes[i].log_density -= proposal_evaluate(proposal, boxes[i].centre);
    }
}

// Brackets the least valid log k, which is the peak of p / q, by branch and bound.
static Status bracket_k(Sampling *job, ParametricProposal *proposal, Interval *log_k) {
    if (!proposal->gaussian) {
        const Interval peak = envelope_get_peak(&job->target->envelope);
        *log_k = (Interval){peak.low - proposal->log_peak, peak.high - proposal->log_peak};
        return RELOCD_OK;
    }
    const Density *density = proposal->density;
    const Density ratio = {.bound = bound_ratio,
                           .user_data = proposal,
                           .root = density->root,
                           .axis = density->axis,
                           .rotation_radius = density->rotation_radius};
    Target pilot = {};
    Status status = envelope_from_root(job->context, &pilot.envelope, &ratio);
    if (status == RELOCD_OK)
        status = target_refine(&pilot, PILOT_DRAW_COUNT, job->context);
    *log_k = envelope_get_peak(&pilot.envelope);
    envelope_free(&pilot.envelope);
    return status;
}

// Returns false on meeting a pose that proves k too small.
static bool draw_samples(Sampling *job, const ParametricProposal *proposal, double log_k) {
    Samples *samples = job->samples;
    const size_t requested_count = job->config->sample_count;
    double proposals = 0;
    while (samples->count < requested_count && !sampling_should_stop(job, BATCH_SIZE)) {
        Pose poses[BATCH_SIZE];
        double log_bounds[BATCH_SIZE];
        double log_densities[BATCH_SIZE];
        double min_log_bound = INFINITY;
        for (size_t i = 0; i < BATCH_SIZE; i++) {
            log_bounds[i] = log_k + proposal_draw(proposal, &job->random, &poses[i]);
            min_log_bound = min_double(min_log_bound, log_bounds[i]);
        }
        target_evaluate(job->target, poses, BATCH_SIZE, min_log_bound + MIN_LOG_VARIATE,
                        log_densities);
        for (size_t i = 0; i < BATCH_SIZE && samples->count < requested_count; i++) {
            const double log_ratio = log_densities[i] - log_bounds[i];
            if (log_ratio > ROUNDING_NATS)
                return false;
            proposals++;
            const double variate = random_unit(&job->random);
            // The first test spares most proposals an exponential.
            if ((log_ratio > -7 || variate < 1e-3) && variate < exp(log_ratio))
                samples->poses[samples->count++] = poses[i];
        }
    }
    samples->acceptance_rate = (double)samples->count / max_double(proposals, 1);
    samples->effective_sample_size = (double)samples->count;
    samples->log_evidence = log_k + log(samples->acceptance_rate);
    return true;
}

Status sample_by_rejection(Sampling *job) {
    const SamplerConfig *config = job->config;
    const Envelope *envelope = &job->target->envelope;
    ParametricProposal proposal = make_proposal(
        envelope->density, config->proposal == RELOCD_PROPOSAL_GAUSSIAN ? &job->gaussian : nullptr);
    Interval min_log_k = {};
    Status status = target_refine(job->target, PILOT_DRAW_COUNT, job->context);
    if (status == RELOCD_OK && envelope->log_estimate == -INFINITY &&
        !context_is_cancelled(job->context))
        return RELOCD_IMPOSSIBLE;
    if (status == RELOCD_OK)
        status = bracket_k(job, &proposal, &min_log_k);
    job->samples->complete = !context_is_cancelled(job->context);
    if (status != RELOCD_OK || !job->samples->complete)
        return status;

    job->samples->log_k = min_log_k.high;
    const double log_k = isnan(config->log_k) ? min_log_k.high : config->log_k;
    if (log_k < min_log_k.low - ROUNDING_NATS)
        return sampling_reject(job, RELOCD_DIAGNOSTIC_K_TOO_SMALL);
    job->samples->acceptance_rate = exp(envelope->log_estimate - log_k);
    status =
        sampling_check_duration(job, (double)config->sample_count / job->samples->acceptance_rate);
    if (status != RELOCD_OK)
        return status;
    if (!draw_samples(job, &proposal, log_k))
        return sampling_reject(job, RELOCD_DIAGNOSTIC_K_TOO_SMALL);
    job->samples->log_k = log_k;
    return RELOCD_OK;
}
