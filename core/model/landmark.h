// The landmark model: each point or observation against the landmark that fits it best.
#pragma once

#include "core/model/factor.h"

constexpr double SCAN_OUTLIER_PROBABILITY = 0.5; // most beams do not end on a landmark

// A FactorConstructor. The map must have landmarks.
Status landmark_factor_create(const FactorConfig *config, Factor *factor);
