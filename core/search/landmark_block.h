// Depth-first branch and bound among landmarks without ids, within one block of poses.
#pragma once

#include "core/base/context.h"
#include "core/model/posterior.h"

typedef struct {
    Box box;
    Boxes kept; // a weighted sample of disjoint boxes; the caller frees them
    double log_mass;
    Status status;
    bool is_interrupted;
} Block;

// Returns whether few enough landmarks are in range of `box` for it to be a block.
bool is_block_small_enough(const Posterior *posterior, const Box *box);

// Fills in a block of which only `box` is set. Detail that is negligible beside `log_external_mass`
// plus the block's own mass is not resolved, and a box with `mass_resolution` of that sum is always
// kept. The posterior is only read, so workers may share it. RELOCD_TOO_LARGE if the landmarks are
// too dense.
void search_block(const Posterior *posterior, double log_external_mass, double mass_resolution,
                  const Context *context, Block *block);
