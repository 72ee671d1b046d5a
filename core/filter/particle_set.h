// Updates of a belief without components, whose particles alone are its distribution. It starts so
// from a region or from given particles, and stays so if it is a plain particle filter.
#pragma once

#include "core/filter/update_context.h"

// Returns whether the settings forbid adding or replacing particles.
static inline bool is_plain_filter(const BeliefConfig *config) {
    return config->resampling.condition == RELOCD_RESAMPLE_NEVER && !config->recovery;
}

// Makes a component of each cluster of the previous particles, unless they are too many.
Status convert_clusters_to_components(UpdateContext *update);

// Applies the motion and the perception, if any. For a diffuse set, a search makes components
// instead, and `next` then remains empty. The caller frees `next`, also after a failure.
Status update_particle_set(UpdateContext *update, Particles *next);
