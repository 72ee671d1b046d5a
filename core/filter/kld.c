#include "core/filter/kld.h"

#include "core/filter/bin_keys.h"

constexpr double KLD_ERROR = 0.05;
constexpr double KLD_QUANTILE = 2.33;   // of the standard normal, at 99%
constexpr double OCCUPIED_SIGMAS = 3.5; // the width of the box whose bins count

double count_occupied_bins(const Gaussian *gaussian) {
    const double (*root)[3] = gaussian->root;
    return (1 + OCCUPIED_SIGMAS * root[0][0] / BIN_SIDE_METRES) *
           (1 + OCCUPIED_SIGMAS * root[1][1] / BIN_SIDE_METRES) *
           min_double(1 + OCCUPIED_SIGMAS * root[2][2] * BIN_HEADINGS / TAU, BIN_HEADINGS);
}

// Uses Wilson and Hilferty's approximation to the quantile of chi-square.
size_t compute_kld_count(double bin_count, size_t min_count, size_t max_count) {
    if (!(bin_count >= 2))
        return min_count;
    const double variance = 2 / (9 * (bin_count - 1));
    const double root = 1 - variance + sqrt(variance) * KLD_QUANTILE;
    return (size_t)clamp(ceil((bin_count - 1) / (2 * KLD_ERROR) * root * root * root),
                         (double)min_count, (double)max_count);
}
