// Decides which boxes a search keeps. All its workers share one pruner.
//
// Every box above the threshold is kept. Below it, boxes may be sampled by Russian roulette: one
// that is d nats too low survives with probability exp(-d), and then has the weight exp(d). Sums
// over the survivors are unbiased, for the work of a search that is one nat deeper. A box's variate
// depends only on its lattice index, and the threshold only rises, so the survivors do not depend
// on the order of the search.
//
// Example: the best leaf is at -10 and the margin is 6, so the threshold is -16. A tile at -15 is
// kept. A child at -17 needs a variate of at least 1, which has probability 0.37, and then has the
// weight 2.7.
#pragma once

#include "core/model/lattice.h"

#include <stdatomic.h>

constexpr int VARIATE_COUNT = 512;
constexpr int VARIATE_BATCH_SIZE = 64;
constexpr int HISTOGRAM_BIN_COUNT = 512;
constexpr int CACHE_LINE = 128; // bytes, or two lines that are fetched together

typedef struct {
    double log_peak; // an upper bound on every log density
    double initial_threshold;
    double margin; // from the best leaf down to the threshold
    // Along plain corridors and among identical aisles, a sample of the leaves is as informative as
    // all of them. The threshold rises further to keep about this many. With 0, there is no
    // roulette, and everything below the threshold is pruned.
    uint32_t target_leaf_count;
} PrunerConfig;

typedef struct {
    PrunerConfig config;
    _Atomic double log_threshold, best;
    float variates[VARIATE_COUNT + VARIATE_BATCH_SIZE];
    // Of the kept leaves, by log density plus variate. It changes far more often than the members
    // that each tile reads.
    alignas(CACHE_LINE) _Atomic uint32_t histogram[HISTOGRAM_BIN_COUNT];
} Pruner;

typedef struct {
    double log_density;
    float variate; // the box survives a threshold of up to `log_density` plus this
} SurvivalKey;

void pruner_init(Pruner *pruner, const PrunerConfig *config);

static inline bool pruner_uses_roulette(const Pruner *pruner) {
    return pruner->config.target_leaf_count > 0;
}

static inline double pruner_get_threshold(const Pruner *pruner) {
    return atomic_load_explicit(&pruner->log_threshold, memory_order_relaxed);
}

static inline bool pruner_keeps(const Pruner *pruner, SurvivalKey box) {
    return box.log_density + box.variate > pruner_get_threshold(pruner);
}

// Returns the log of the number of boxes that a survivor represents, after the search has ended.
static inline double pruner_get_log_weight(const Pruner *pruner, SurvivalKey box) {
    return max_double(pruner_get_threshold(pruner) - box.log_density, 0);
}

// Returns VARIATE_BATCH_SIZE exponential variates for `index`, or zeros without roulette. Each
// `stream` gives different ones.
static inline const float *pruner_get_variates(const Pruner *pruner, LatticeIndex index,
                                               unsigned stream) {
    return &pruner->variates[lattice_index_hash(index, stream) % VARIATE_COUNT];
}

// Returns the key of a child of `parent` whose bound is `log_density`. Its variate must be
// exponentially distributed, and it must never survive longer than its parent. So `new_variate`
// applies only if it is below the drop in density. Otherwise the excess is exponential again, as
// the distribution is memoryless, and the parent's variate serves.
static inline SurvivalKey make_child_key(SurvivalKey parent, double log_density,
                                         float new_variate) {
    const double drop = max_double(parent.log_density - log_density, 0);
    return (SurvivalKey){min_double(log_density, parent.log_density),
                         new_variate < drop ? new_variate : parent.variate + (float)drop};
}

// Returns the log density that a child of a surviving box needs in order to survive.
static inline double pruner_get_child_threshold(const Pruner *pruner, SurvivalKey parent,
                                                float new_variate) {
    return min_double(pruner_get_threshold(pruner), parent.log_density) - new_variate;
}

// Adds a kept leaf to the histogram.
void pruner_count_leaf(Pruner *pruner, SurvivalKey leaf);

// Raises the threshold according to the histogram and to a leaf with `log_density`.
void pruner_raise(Pruner *pruner, double log_density);
