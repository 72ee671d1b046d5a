// The Markov chain Monte Carlo methods.
#pragma once

#include "core/sampler/sampling.h"

Status sample_by_chains(Sampling *job);
