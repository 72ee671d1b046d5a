// An envelope's mass as weighted poses.
//
// A box is represented by its centre, which can be biased if the box is large. Refinement does not
// split boxes whose centres are low, and along a wall of a grid all centres err in the same
// direction. Where such boxes matter, importance samples from them are used instead, which are
// unbiased.
#pragma once

#include "core/estimate/clustering.h"
#include "core/search/envelope.h"

// Zero-initialize it, and free `items` at the end.
typedef struct {
    WeightedPose *items;
    size_t count, capacity;
    double probability; // of all items, and of the poses that were too light to list
} WeightedPoses;

typedef struct {
    size_t map_index;
    bool on_grid;
    double
        log_total; // roughly the mass on all maps and off them; probabilities are fractions of it
} WeightedPosesConfig;

// Adds the envelope's poses, which depend on no seed. Reorders its boxes.
Status weighted_poses_add(WeightedPoses *poses, const WeightedPosesConfig *config,
                          Envelope *envelope, const Context *context);
