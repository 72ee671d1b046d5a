// The modes of a density, estimated from exact draws. Chains start from them, scale their steps by
// them and are assessed against them.
#pragma once

#include "core/base/gaussian.h"
#include "core/base/status.h"
#include "core/sampler/target.h"

constexpr int MAX_MODES = 32;

typedef struct {
    Gaussian items[MAX_MODES];
    size_t count;
    double weights[MAX_MODES + 1]; // the one after the last mode is of poses that are near none
    size_t draws;                  // from which the weights were estimated
    Gaussian typical;              // a mode's spread about zero, in the robot's frame
} Modes;

// Reorders the draws so that evenly spaced ones are a stratified sample: by mode, then by density.
Status modes_find(const Context *context, const Target *target, Pose *draws, size_t count,
                  Modes *modes);

// The mode that a pose belongs to, or modes->count for none. `residual` is its offset from that
// mode, or else from the nearest, in standard deviations along uncorrelated axes.
size_t modes_label(const Modes *modes, Pose pose, Pose *residual);
