// The likelihood field model: each endpoint against the distance to the nearest wall of the grid.
#pragma once

#include "core/model/factor.h"

// A FactorConstructor. The map must have a grid.
Status likelihood_field_create(const FactorConfig *config, Factor *factor);
