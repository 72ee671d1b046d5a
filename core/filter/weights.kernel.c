#include "core/filter/weights.h"

#include "core/base/array.h"
#include "core/base/vector_math.h"

#include <stdint.h>
#include <string.h>

// Sums and maxima run in this many strands, so that their order is the same at any vector width.
constexpr int STRANDS = 32;

// Less than this many nats counts as nothing. It keeps even squared weights out of the subnormals.
constexpr double FAINTEST = -300;

constexpr double LN_2 = 0.6931471805599453;
constexpr double LOG2_E = 1.4426950408889634;

// For values up to 0; good to 1e-14, and exact at 0. With value = n ln 2 + r, it takes exp(r) from
// the Taylor series, and builds 2^n from n, which adding 0x1.8p52 leaves in a double's low bits.
static inline double lane_exp(double value) {
    const double bounded = max_double(value, FAINTEST);
    const double shifted = bounded * LOG2_E + 0x1.8p52;
    const double r = bounded - (shifted - 0x1.8p52) * LN_2;
    const double q = r * r;
    const double even =
        1 +
        q * (1.0 / 2 + q * (1.0 / 24 + q * (1.0 / 720 + q * (1.0 / 40320 + q * (1.0 / 3628800)))));
    const double odd =
        1 + q * (1.0 / 6 +
                 q * (1.0 / 120 + q * (1.0 / 5040 + q * (1.0 / 362880 + q * (1.0 / 39916800)))));
    uint64_t bits = 0;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 1023) << 52U;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return value < FAINTEST ? 0 : (even + r * odd) * power;
}

static double highest(const double *values, size_t count) {
    double strands[STRANDS];
    for (size_t i = 0; i < STRANDS; i++)
        strands[i] = -INFINITY;
    for (size_t first = 0; first < count; first += STRANDS)
        for (size_t i = 0; i < min_size(count - first, STRANDS); i++)
            strands[i] = max_double(strands[i], values[first + i]);
    for (size_t i = 1; i < STRANDS; i++)
        strands[0] = max_double(strands[0], strands[i]);
    return strands[0];
}

WeightStatistics KERNEL(weights_exponentiate)(const double *log_weights, size_t count,
                                              double *weights) {
    const double top = highest(log_weights, count);
    const double shift = top > -INFINITY ? top : 0;
    double sums[STRANDS] = {};
    double squares[STRANDS] = {};
    for (size_t first = 0; first < count; first += STRANDS) {
        const size_t lanes = min_size(count - first, STRANDS);
        double found[STRANDS];
        for (size_t i = 0; i < lanes; i++) {
            found[i] = lane_exp(log_weights[first + i] - shift);
            sums[i] += found[i];
            squares[i] += square(found[i]);
        }
        if (weights)
            memcpy(weights + first, found, lanes * sizeof *found);
    }
    for (size_t i = 1; i < STRANDS; i++) {
        sums[0] += sums[i];
        squares[0] += squares[i];
    }
    if (sums[0] == 0)
        return (WeightStatistics){-INFINITY, 0};
    const double scale = 1 / sums[0];
    for (size_t i = 0; weights && i < count; i++)
        weights[i] *= scale;
    return (WeightStatistics){top + log(sums[0]), square(sums[0]) / squares[0]};
}
