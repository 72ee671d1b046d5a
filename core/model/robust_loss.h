// The robust loss of a sequence of distance residuals, with the inverse and the smooth
// approximation that the search and the optimizer derive from it.
//
// Each term is either a hit, whose residual r costs steepness * max(r, 0)^2 nats, or a miss, which
// costs `miss_cost`. A miss that follows a hit costs `onset_cost` more. The loss is that of the
// cheapest labelling. Without onset costs, it is a sum of truncated quadratics.
//
// The loss never decreases with a residual, so lower bounds on the residuals give a lower bound on
// it.
#pragma once

#include "core/base/vector_math.h"

typedef struct {
    float steepness, miss_cost, onset_cost;
} RobustLoss;

// The Viterbi recursion: the lowest costs of the terms so far, by the label of the last.
typedef struct {
    float hit, miss;
} ChainCosts;

static inline ChainCosts chain_costs_start(void) {
    return (ChainCosts){0, INFINITY};
}

static inline float chain_costs_get_total(ChainCosts costs) {
    return min_float(costs.hit, costs.miss);
}

// Ends a run of misses, so that the next miss pays its onset cost.
static inline ChainCosts chain_costs_restart(ChainCosts costs) {
    return (ChainCosts){chain_costs_get_total(costs), INFINITY};
}

static inline ChainCosts chain_costs_add(ChainCosts costs, RobustLoss loss, float residual) {
    const float positive = max_float(residual, 0);
    return (ChainCosts){chain_costs_get_total(costs) + loss.steepness * positive * positive,
                        min_float(costs.miss, costs.hit + loss.onset_cost) + loss.miss_cost};
}

// Returns the highest cost that one term can add.
static inline float robust_loss_get_cap(RobustLoss loss) {
    return loss.miss_cost + loss.onset_cost;
}

// Returns the cost of one term between two hits.
static inline float robust_loss_evaluate(RobustLoss loss, float residual) {
    return chain_costs_get_total(chain_costs_add(chain_costs_start(), loss, residual));
}

// Returns the residual at which a hit costs `cost`.
static inline double robust_loss_invert(RobustLoss loss, double cost) {
    return sqrt(cost / loss.steepness);
}

typedef struct {
    double cost;
    double weight; // for iteratively reweighted least squares, relative to an inlier's
} SmoothLoss;

// The Geman-McClure loss with the curvature of `quadratic_cost` at 0, and the limit `cap`.
static inline SmoothLoss robust_loss_smooth(double quadratic_cost, double cap) {
    const double factor = 1 / (1 + quadratic_cost / cap);
    return (SmoothLoss){quadratic_cost * factor, square(factor)};
}
