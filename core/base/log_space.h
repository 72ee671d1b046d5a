// Sums of numbers that are kept as their logarithms.
#pragma once

#include "core/base/pose.h"

// log(exp(a) + exp(b)). Either may be -INFINITY.
static inline double log_add(double a, double b) {
    const double log_max = max_double(a, b);
    return log_max == -INFINITY ? log_max : log_max + log1p(exp(min_double(a, b) - log_max));
}

// A running sum that takes one exponential a term, and no logarithm until it is read.
typedef struct {
    double log_scale, scaled;
} LogSum;

static inline LogSum log_sum_zero(void) {
    return (LogSum){-INFINITY, 0};
}

static inline void log_sum_add(LogSum *sum, double log_term) {
    const double log_ratio = log_term - sum->log_scale;
    if (log_ratio > 0)
        *sum = (LogSum){log_term, 1 + sum->scaled * exp(-log_ratio)};
    else if (log_ratio > -40) // anything less would be lost in rounding
        sum->scaled += exp(log_ratio);
}

// Removes a term that was added. The rounding error is relative to the largest term ever added.
static inline void log_sum_remove(LogSum *sum, double log_term) {
    const double log_ratio = log_term - sum->log_scale;
    if (log_ratio > -40)
        sum->scaled = max_double(sum->scaled - exp(log_ratio), 0);
}

static inline double log_sum_total(LogSum sum) {
    return sum.log_scale + log(sum.scaled);
}
