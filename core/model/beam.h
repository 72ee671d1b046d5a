// The beam model: each measured range against the range that ray casting on the grid gives.
#pragma once

#include "core/model/factor.h"

// A FactorConstructor. The map must have a grid.
Status beam_factor_create(const FactorConfig *config, Factor *factor);
