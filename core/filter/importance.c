#include "core/filter/importance.h"

#include "core/base/array.h"

constexpr int BATCH = 1024;

Status importance_update(const ImportanceConfig *config, const Particles *particles,
                         const void *action, Random *random, const Context *context,
                         Particles *next, ImportanceReport *report) {
    *report = (ImportanceReport){.complete = true};
    const Status status = particles_init(context, next, particles->count);
    if (status != RELOCD_OK)
        return status;
    const double log_total = particles_log_total(particles);
    for (size_t first = 0; first < next->count; first += BATCH) {
        if (context_is_cancelled(context)) {
            report->complete = false;
            particles_free(next);
            return RELOCD_OK;
        }
        const Transition transition = {particles->poses + first,
                                       min_size(next->count - first, BATCH), action};
        config->propose(config->user_data, &transition, random, next->poses + first);
        config->weigh(config->user_data, &transition, next->poses + first,
                      next->log_weights + first);
        for (size_t i = first; i < first + transition.count; i++)
            next->log_weights[i] += particles->log_weights[i] - log_total;
    }
    report->log_evidence = particles_log_total(next);
    if (!isfinite(report->log_evidence)) {
        particles_free(next);
        return RELOCD_IMPOSSIBLE;
    }
    particles_scale(next, -report->log_evidence);
    return RELOCD_OK;
}

Status importance_step(const ImportanceConfig *config, const Particles *particles,
                       const void *action, Random *random, const Context *context, Particles *next,
                       ImportanceReport *report) {
    *next = (Particles){};
    *report = (ImportanceReport){.complete = true};
    if (!resampling_valid(&config->resampling))
        return RELOCD_IMPOSSIBLE;
    const bool due = config->due ? config->due(config->user_data, particles)
                                 : resampling_due(&config->resampling, particles);
    if (!due)
        return importance_update(config, particles, action, random, context, next, report);
    Particles equal;
    Status status =
        resample(context, particles, config->resampling.scheme, particles->count, random, &equal);
    if (status == RELOCD_OK)
        status = importance_update(config, &equal, action, random, context, next, report);
    report->resampled = true;
    particles_free(&equal);
    return status;
}
