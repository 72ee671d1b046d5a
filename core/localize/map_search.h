// The posterior of one perception over one or more maps, as hypotheses and samples.
#pragma once

#include "core/estimate/hypothesis.h"
#include "core/model/posterior.h"

typedef relocd_localize_config LocalizeConfig;
typedef relocd_localization_result LocalizationResult;

typedef struct {
    const Map *const *maps;
    size_t map_count;
    const Perception *perception;
    const LocalizeConfig *config; // its priors and previous steps are ignored
    const PriorComponent *components;
    size_t component_count;
} MapSearchRequest;

// Initializes the posterior on one of the maps, relative to the off-map likelihood. Its mass is in
// the units of a result's `log_evidence`.
Status init_map_posterior(const Context *context, const MapSearchRequest *request, size_t map_index,
                          Posterior *posterior);

// Statuses and ownership are as for relocd_localize.
Status search_maps(const Context *context, const MapSearchRequest *request,
                   LocalizationResult *result);
