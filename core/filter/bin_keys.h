// Which bin of a histogram each pose falls in.
#pragma once

#include "core/base/isa.h"
#include "core/base/vector_math.h"

#include <stddef.h>
#include <stdint.h>

constexpr double BIN_SIDE_METRES = 0.35;
// Odd, so that a bin's edge and not its middle is opposite the anchor.
constexpr int BIN_HEADINGS = 31;
constexpr int BIN_BITS = 29; // of a key, for each of x and y; the heading lies above them

typedef struct {
    double x[BATCH_SIZE], y[BATCH_SIZE], theta[BATCH_SIZE]; // offsets from the anchor
    uint64_t keys[BATCH_SIZE];
} BinKeys;

// Takes at most BATCH_SIZE poses.
KERNEL_DECLARE(void, compute_bin_keys,
               (Pose anchor, const Pose *poses, size_t count, BinKeys *found));
