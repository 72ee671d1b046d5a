#include "core/search/pruning.h"

constexpr double MAX_EXCESS_NATS = 0.5; // of the threshold over the best leaf
constexpr double HISTOGRAM_BIN_NATS = 0.25;

// Near VARIATE_COUNT over the golden ratio, so that consecutive variates are evenly spread.
constexpr int VARIATE_STRIDE = 317;

void pruner_init(Pruner *pruner, const PrunerConfig *config) {
    *pruner =
        (Pruner){.config = *config, .log_threshold = config->initial_threshold, .best = -INFINITY};
    for (unsigned i = 0; pruner_uses_roulette(pruner) && i < VARIATE_COUNT + VARIATE_BATCH_SIZE;
         i++)
        pruner->variates[i] =
            -logf(((float)(i * VARIATE_STRIDE % VARIATE_COUNT) + 0.5F) / VARIATE_COUNT);
}

void pruner_count_leaf(Pruner *pruner, SurvivalKey leaf) {
    const double bin =
        (pruner->config.log_peak - (leaf.log_density + leaf.variate)) / HISTOGRAM_BIN_NATS;
    if (bin < HISTOGRAM_BIN_COUNT)
        pruner->histogram[(size_t)max_double(bin, 0)]++;
}

// Returns the highest threshold that keeps the target number of leaves, if it is above the current
// one.
static double find_threshold_for_target(const Pruner *pruner) {
    const double log_threshold = pruner_get_threshold(pruner);
    double edge = pruner->config.log_peak;
    uint32_t leaf_count = 0;
    for (size_t bin = 0; bin < HISTOGRAM_BIN_COUNT && edge > log_threshold; bin++) {
        edge = pruner->config.log_peak - (double)(bin + 1) * HISTOGRAM_BIN_NATS;
        leaf_count += pruner->histogram[bin];
        if (leaf_count >= pruner->config.target_leaf_count)
            return edge;
    }
    return -INFINITY;
}

static double atomic_raise(_Atomic double *value, double new_value) {
    double previous = *value;
    while (previous < new_value && !atomic_compare_exchange_weak(value, &previous, new_value)) {
    }
    return max_double(previous, new_value);
}

void pruner_raise(Pruner *pruner, double log_density) {
    const double best = atomic_raise(&pruner->best, log_density);
    const double for_target =
        pruner_uses_roulette(pruner) ? find_threshold_for_target(pruner) : -INFINITY;
    // For any number of leaves, the threshold stays near the best, so that each mode keeps its
    // peak.
    atomic_raise(
        &pruner->log_threshold,
        max_double(best - pruner->config.margin, min_double(for_target, best + MAX_EXCESS_NATS)));
}
