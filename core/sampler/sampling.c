#include "core/sampler/sampling.h"

constexpr double DEADLINE_CHECK_NANOSECONDS = 1e5; // nanoseconds

bool sampling_should_stop(Sampling *job, double evaluations) {
    job->unchecked_nanoseconds += evaluations * job->target->cost;
    if (job->unchecked_nanoseconds > DEADLINE_CHECK_NANOSECONDS) {
        job->unchecked_nanoseconds = 0;
        job->samples->complete &= !context_is_cancelled(job->context);
    }
    return !job->samples->complete;
}

Status sampling_check_duration(Sampling *job, double evaluations) {
    job->samples->estimated_seconds = evaluations * job->target->cost * 1e-9;
    return job->samples->estimated_seconds <= job->config->max_seconds
               ? RELOCD_OK
               : sampling_reject(job, RELOCD_DIAGNOSTIC_TOO_SLOW);
}

Status sampling_draw_exact(Sampling *job, Draws *draws) {
    const Envelope *envelope = &job->target->envelope;
    Proposer *proposer = nullptr;
    Status status = target_refine(job->target, (double)draws->requested_count, job->context);
    if (status == RELOCD_OK)
        status = proposer_create(job->context, envelope, 1, &proposer);
    if (status != RELOCD_OK)
        return status;
    const double log_mass = proposer_log_mass(proposer);
    if (!context_is_cancelled(job->context))
        status = sampling_check_duration(job, (double)draws->requested_count *
                                                  exp(log_mass - envelope->log_estimate));
    if (status == RELOCD_OK)
        exact_draw(proposer, &job->random, job->context, draws);
    proposer_destroy(proposer);
    job->samples->complete &= draws->count == draws->requested_count;
    job->samples->log_evidence = log_mass + log((double)draws->count / (double)draws->proposals);
    return status;
}
