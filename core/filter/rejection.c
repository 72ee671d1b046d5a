#include "core/filter/rejection.h"

#include "core/base/array.h"
#include "core/filter/resample.h"

constexpr int PROPOSAL_BATCH_SIZE = 256;
constexpr int EXTRA_ACCEPTANCE_COUNT = 10;

static void try_batch(const RejectionConfig *config, const Transition *transition, Random *random,
                      Particles *next, RejectionReport *report) {
    Pose proposals[PROPOSAL_BATCH_SIZE];
    double probabilities[PROPOSAL_BATCH_SIZE];
    config->propose(config->user_data, transition, random, proposals);
    config->accept(config->user_data, transition, proposals, probabilities);
    for (size_t i = 0; i < transition->count && report->acceptance_count < config->count; i++) {
        report->attempt_count++;
        if (random_unit(random) < probabilities[i])
            next->poses[report->acceptance_count++] = proposals[i];
    }
}

Status rejection_update(const RejectionConfig *config, const Particles *particles,
                        const void *action, Random *random, const Context *context, Particles *next,
                        RejectionReport *report) {
    *report = (RejectionReport){.complete = true};
    *next = (Particles){};
    // Drawing at least as many ancestors at a time as there are particles keeps the cost linear.
    const size_t ancestor_count =
        (particles->count / PROPOSAL_BATCH_SIZE + 1) * PROPOSAL_BATCH_SIZE;
    Pose *ancestors = context_allocate(context, ancestor_count, sizeof *ancestors);
    Status status = ancestors ? particles_init(context, next, config->count) : RELOCD_OUT_OF_MEMORY;
    while (status == RELOCD_OK && report->complete && report->acceptance_count < config->count) {
        const size_t first = report->attempt_count % ancestor_count;
        if (first == 0)
            status = resample_draws(context, particles, random, ancestors, ancestor_count);
        if (report->attempt_count >=
            (report->acceptance_count + EXTRA_ACCEPTANCE_COUNT) * MAX_ATTEMPTS_PER_ACCEPTANCE)
            status = RELOCD_IMPOSSIBLE;
        if (status == RELOCD_OK)
            try_batch(config, &(Transition){ancestors + first, PROPOSAL_BATCH_SIZE, action}, random,
                      next, report);
        report->complete = !context_is_cancelled(context);
    }
    memory_free(ancestors);
    if (status != RELOCD_OK || !report->complete)
        particles_free(next);
    return status;
}
