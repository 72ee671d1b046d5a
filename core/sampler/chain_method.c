#include "core/sampler/chain_method.h"

// Most proposals fail even against the lowest variate of their batch, and need no logarithm.
size_t accept_or_reject(Chains *chains, ChainStates *states, const Pose *proposals,
                        const double *odds) {
    const size_t count = states->count;
    double variates[BATCH_SIZE];
    double min_variate = 1;
    double min_log_density = INFINITY;
    Random random = chains->job->random;
    for (size_t i = 0; i < count; i++) {
        variates[i] = odds ? random_unit(&random) / odds[i] : random_unit(&random);
        min_variate = min_double(min_variate, variates[i]);
        min_log_density = min_double(min_log_density, states->log_densities[i]);
    }
    chains->job->random = random;
    const double min_log_ratio = log(min_variate);
    double log_densities[BATCH_SIZE];
    target_evaluate(chains->job->target, proposals, count, min_log_density + min_log_ratio,
                    log_densities);

    uint8_t candidates[BATCH_SIZE] = {};
    size_t candidate_count = 0;
    for (size_t i = 0; i < count; i++) {
        candidates[candidate_count] = (uint8_t)i;
        candidate_count += log_densities[i] - states->log_densities[i] > min_log_ratio;
    }
    size_t move_count = 0;
    for (size_t k = 0; k < candidate_count; k++) {
        const size_t i = candidates[k];
        if (log_densities[i] - states->log_densities[i] > log(variates[i])) {
            states->poses[i] = proposals[i];
            states->log_densities[i] = log_densities[i];
            move_count++;
        }
    }
    chains->proposed += (double)count;
    chains->accepted += (double)move_count;
    chains->evaluations += (double)count;
    return move_count;
}
