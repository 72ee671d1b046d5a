// Rejection sampling from a uniform or Gaussian proposal.
#pragma once

#include "core/sampler/sampling.h"

Status sample_by_rejection(Sampling *job);
