// Rejection sampling over any proposal and test: the kept particles are independent and equal.
#pragma once

#include "core/base/context.h"
#include "core/filter/particles.h"
#include "core/filter/transition.h"

typedef struct {
    Propose propose;
    // Writes the probability, in [0, 1], of keeping each proposal.
    void (*accept)(void *user_data, const Transition *transition, const Pose *next,
                   double *probabilities);
    void *user_data;
    size_t count; // to keep; above 0
} RejectionConfig;

typedef struct {
    bool complete; // false if the context was cancelled: there are no next particles
    size_t attempt_count, acceptance_count;
} RejectionReport;

// It gives up once it has made this many attempts for each acceptance, and for ten more.
constexpr int MAX_ATTEMPTS_PER_ACCEPTANCE = 20000;

// Makes the next particles, which the caller frees. RELOCD_IMPOSSIBLE if it gives up.
Status rejection_update(const RejectionConfig *config, const Particles *particles,
                        const void *action, Random *random, const Context *context, Particles *next,
                        RejectionReport *report);
