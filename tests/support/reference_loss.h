// The loss of the scan likelihood in double precision, without the Viterbi recursion.
#pragma once

#include "core/model/field_terms.h"

constexpr size_t MAX_REFERENCE_TERMS = 256;

typedef struct {
    double hit_cost, miss_cost, onset_cost;
} ReferenceTerm;

ReferenceTerm make_reference_term(RobustLoss loss, double residual);

// Returns the lowest cost of all 2^`count` labellings.
double enumerate_labellings(const ReferenceTerm *terms, size_t count);

// Returns the same in quadratic time, by minimizing over the runs of misses. Aborts if `count`
// exceeds MAX_REFERENCE_TERMS.
double minimize_over_miss_runs(const ReferenceTerm *terms, size_t count);

// Returns the loss of the discs and endpoints of `terms` at `pose`, in nats.
double compute_reference_loss(const FieldTerms *terms, Pose pose);

// Returns the log-likelihood at `pose`, without the ray penalty.
double compute_reference_log_likelihood(const FieldTerms *terms, Pose pose);
