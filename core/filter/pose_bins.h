// A histogram of particles.
#pragma once

#include "core/base/moments.h"
#include "core/filter/particles.h"

typedef struct {
    uint64_t key;
    PoseMean mean; // its weight is the bin's probability
} PoseBin;

typedef struct {
    PoseBin *items;
    size_t count, capacity;
    uint32_t *bin_indices; // each particle's bin
    double *weights;       // each particle's, normalized
} PoseBins;

// One bin is centred on `anchor`, so a tight set about it fills few. Free them even on failure.
Status pose_bins_init(const Context *context, PoseBins *bins, const Particles *particles,
                      Pose anchor);
void pose_bins_free(PoseBins *bins);
