// Importance sampling over any proposal and weight, alone or as a step in a sequence.
#pragma once

#include "core/base/context.h"
#include "core/filter/resample.h"
#include "core/filter/transition.h"

typedef struct {
    Propose propose;
    // Writes the log of each particle's weight factor: likelihood times transition over proposal.
    void (*weigh)(void *user_data, const Transition *transition, const Pose *next,
                  double *log_factors);
    void *user_data;

    // For sequences only. The caller's own condition, unless nullptr, overrules resampling.when.
    ResamplingConfig resampling;
    bool (*due)(void *user_data, const Particles *particles);
} ImportanceConfig;

typedef struct {
    bool complete; // false if the context was cancelled: there are no next particles
    bool resampled;
    double log_evidence; // the log of the mean weight factor
} ImportanceReport;

// Makes the next particles, normalized, which the caller frees. RELOCD_IMPOSSIBLE if none has any
// weight.
Status importance_update(const ImportanceConfig *config, const Particles *particles,
                         const void *action, Random *random, const Context *context,
                         Particles *next, ImportanceReport *report);

// The same, after resampling if that is due. RELOCD_IMPOSSIBLE too if config->resampling is not
// valid.
Status importance_step(const ImportanceConfig *config, const Particles *particles,
                       const void *action, Random *random, const Context *context, Particles *next,
                       ImportanceReport *report);
