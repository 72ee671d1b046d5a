// Estimates the cost of a box, in nats below the peak, from its quantized cost.
//
// A quantized cost is a strict bound. A search with roulette uses an estimate instead, as what
// matters there is the mass in a box, and a wrong estimate adds variance but no bias.
// - A box with a low cost may lie along a featureless wall, and contain a row of leaves as good as
// its bound. It gets a bonus that grows with its side.
// - A box with a high cost almost always has far worse leaves than its bound. Each unit has a
// higher weight, up to `discount`, by which the pruner's margin is no longer guaranteed. An exact
// search uses only the bonus. It lifts a coarse box above its bound, which gives each level its own
// threshold.
#pragma once

#include "core/base/pose.h"

typedef struct {
    double nats_per_unit;
    double weight;     // of a unit in the estimate; 1 for a strict bound
    double bonus;      // nats for each doubling of a box's side,
    int min_log2_side; // beyond this log2_side
    double discount;   // the most nats by which an estimate exceeds the bound's cost
} CostHeuristic;

// `log2_side` is the binary logarithm of the box's side in leaves.
static inline double heuristic_get_bonus(const CostHeuristic *heuristic, int log2_side) {
    return heuristic->bonus * max_double(log2_side - heuristic->min_log2_side, 0);
}

static inline double heuristic_estimate_cost(const CostHeuristic *heuristic, int log2_side,
                                             int quantized_cost) {
    const double bound = quantized_cost * heuristic->nats_per_unit;
    return min_double(heuristic->weight * bound - heuristic_get_bonus(heuristic, log2_side),
                      bound + heuristic->discount);
}

// The inverse: returns the highest quantized cost whose estimate is at most `cost`. It may be
// negative. Each tile waits for this, and the reciprocals do not depend on `cost`.
static inline double heuristic_get_max_quantized_cost(const CostHeuristic *heuristic, int log2_side,
                                                      double cost) {
    return max_double((cost + heuristic_get_bonus(heuristic, log2_side)) * (1 / heuristic->weight),
                      cost - heuristic->discount) *
           (1 / heuristic->nats_per_unit);
}
