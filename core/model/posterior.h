// The posterior of one perception on one map: the prior times the likelihood.
#pragma once

#include "core/base/density.h"
#include "core/model/likelihood.h"
#include "core/model/prior.h"

// What it points to must outlive the posterior.
typedef struct {
    const Map *map;
    const Perception *perception;
    ModelConfig model;
    Region region;
    LikelihoodOptions options;
    PriorComponents components;
    // Divides the density by the off-map likelihood, so that maps can be compared.
    bool is_relative_to_off_map;
} PosteriorConfig;

// One thread at a time may use it, and it must not move. The density integrates to the evidence.
typedef struct {
    PosteriorConfig config;
    Likelihood *likelihood;

    Prior prior;
    Density density;
} Posterior;

// RELOCD_IMPOSSIBLE if the region misses the map. posterior_free is safe even after a failure.
Status posterior_init(const Context *context, Posterior *posterior, const PosteriorConfig *config);
void posterior_free(Posterior *posterior);
