// Makes the particles of a mixture. Each component has a number in proportion to its weight.
#pragma once

#include "core/filter/update_context.h"

// Resamples if that is due, and takes each component's particles through the motion and the
// perception. Sets the components' particle counts. The caller frees `next`, also after a failure.
Status update_component_particles(UpdateContext *update, Particles *next);

// Likewise, but only draws `count` particles of equal weight.
Status resample_component_particles(UpdateContext *update, size_t count, Particles *next);
