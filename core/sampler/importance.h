// Importance sampling from the envelope, or from a uniform or Gaussian proposal.
#pragma once

#include "core/sampler/sampling.h"

Status sample_by_importance(Sampling *job);
