// KLD sampling (Fox 2003): how many particles a distribution needs.
#pragma once

#include "core/base/gaussian.h"

// Returns the approximate number of histogram bins that draws from `gaussian` occupy.
double count_occupied_bins(const Gaussian *gaussian);

// Returns the number of particles, from `min_count` to `max_count`, whose histogram over
// `bin_count` bins is very likely close to the true one in Kullback-Leibler distance.
size_t compute_kld_count(double bin_count, size_t min_count, size_t max_count);
