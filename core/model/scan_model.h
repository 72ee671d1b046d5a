// The statistical parameters of the scan likelihood.
#pragma once

#include "core/base/context.h"

typedef relocd_scan_model ScanModel;

// On a coarse grid, the default standard deviation of a hit is at least this many cells.
constexpr double MIN_SIGMA_CELLS = 1.1;

// Returns the context's scan model, or the default one.
const ScanModel *get_scan_model(const Context *context);
