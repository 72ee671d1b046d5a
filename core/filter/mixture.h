// The components of a belief during an update.
#pragma once

#include "core/filter/component.h"
#include "core/filter/particles.h"
#include "core/filter/pose_fit.h"

typedef struct {
    Component component;
    Component predicted; // before the perception
    Pose previous_pose;  // before the motion
    Gaussian step;       // the calibrated motion
    Particles source;    // its particles before the update; borrowed, and perhaps none
    PoseFit fit;         // of the perception, if there is one
    bool is_corrected;   // by `fit`
} MixtureEntry;

typedef struct {
    MixtureEntry *entries;
    size_t count, capacity;
} Mixture;

// Lists the components of `state`, with their slices of `particles`. The caller frees `mixture`,
// also after a failure.
Status mixture_init(const Context *context, Mixture *mixture, const relocd_belief_state *state,
                    const Particles *particles);
void mixture_free(Mixture *mixture);

// Appends a copy of `entry`, which must not point into the mixture.
Status mixture_append(const Context *context, Mixture *mixture, const MixtureEntry *entry);

// Returns an entry for `component` that has no particles and has not moved.
MixtureEntry make_mixture_entry(const Component *component);

// Returns the Gaussian of the poses within the default tolerance of `hypothesis`. A longer mode has
// further hypotheses along it.
Gaussian make_mode_gaussian(const Hypothesis *hypothesis);

// Returns the first entry within the default tolerance of `pose`, or nullptr.
MixtureEntry *mixture_find_near(const Mixture *mixture, Pose pose);

// Returns the logarithm of the total weight.
double mixture_sum_weights(const Mixture *mixture);

// Sorts by decreasing weight, and scales the weights to sum to 1.
void mixture_normalize(Mixture *mixture);

// Merges coincident components, and removes negligible ones but that with `protected_id`. Returns
// the probability that was removed to keep RELOCD_BELIEF_MAX_HYPOTHESES. The result is normalized.
double mixture_reduce(Mixture *mixture, uint64_t protected_id);

// Copies the components to `state`, and gives an id to each that has none.
void mixture_store(const Mixture *mixture, relocd_belief_state *state);
