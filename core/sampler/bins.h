// Equal bins along one axis of a grid of poses.
#pragma once

#include "core/base/pose.h"

#include <stddef.h>

constexpr int DEFAULT_POSITION_BINS = 80;
constexpr int DEFAULT_HEADING_BINS = 32;

typedef relocd_bins Bins;

// Divides `span` into bins no wider than `step`, or into `default_count` bins if that is 0. The
// count is limited to one above RELOCD_MAX_GRID_CELLS.
static inline Bins bins_over(Interval span, double step, size_t default_count) {
    const double length = interval_length(span);
    const size_t count =
        step > 0 ? (size_t)clamp(ceil(length / step - 1e-6), 1, RELOCD_MAX_GRID_CELLS + 1)
                 : default_count;
    return (Bins){span.low, length / (double)count, count};
}

// The bin that holds `value`, or else the nearest.
static inline size_t bins_find(const Bins *bins, double value) {
    return (size_t)(int)clamp((value - bins->low) / bins->step, 0, (double)bins->count - 1);
}

// Returns the point that is `fraction` of the way through `bin`.
static inline double bins_at(const Bins *bins, size_t bin, double fraction) {
    return bins->low + ((double)bin + fraction) * bins->step;
}

static inline double grid_cells(const Bins axes[3]) {
    return (double)axes[0].count * (double)axes[1].count * (double)axes[2].count;
}
