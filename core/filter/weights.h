// From log weights to weights, which every step of a filter needs.
#pragma once

#include "core/base/isa.h"

#include <stddef.h>

typedef struct {
    double log_total;             // -INFINITY if there is no weight at all
    double effective_sample_size; // then 0
} WeightStatistics;

// Also writes the weights, normalized, unless `weights` is nullptr. The two arrays may be one.
KERNEL_DECLARE(WeightStatistics, weights_exponentiate,
               (const double *log_weights, size_t count, double *weights));

// All builds give the same bits, so a set of particles needs no Budget to choose one.
static inline WeightStatistics weights_from_logs(const double *log_weights, size_t count,
                                                 double *weights) {
    return KERNEL_CALL(relocd_get_best_isa(), weights_exponentiate, log_weights, count, weights);
}
