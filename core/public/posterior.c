// Entry points for samplers and histograms.
#include "core/localize/prior_weights.h"
#include "core/public/entry.h"
#include "core/sampler/histogram.h"
#include "core/sampler/posterior_target.h"
#include "core/sampler/sample.h"
#include "core/search/strategy.h"

// Owns the copies that `posterior.config` points to.
struct relocd_posterior {
    Perception perception;
    PriorComponent *components;
    Posterior posterior;
};

relocd_posterior_config relocd_get_default_posterior_config(void) {
    return (relocd_posterior_config){.model = relocd_get_default_model_config(),
                                     .region = relocd_get_unbounded_region()};
}

Status relocd_posterior_create(const Context *context, const Map *map, const Perception *perception,
                               const relocd_posterior_config *config,
                               relocd_posterior **posterior) {
    *posterior = nullptr;
    if (!map || relocd_validate_context(context) || relocd_validate_perception(perception) ||
        relocd_validate_posterior_config(config) ||
        !are_map_indices_valid(config->priors, config->prior_count, 1))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    relocd_posterior *created = context_allocate_zeroed(&resolved, 1, sizeof *created);
    if (!created)
        return RELOCD_OUT_OF_MEMORY;
    created->perception = *perception;
    LocalizeConfig search_config = relocd_get_default_localize_config();
    search_config.model = config->model;
    search_config.region = config->region;
    search_config.priors = config->priors;
    search_config.prior_count = config->prior_count;
    const MapSearchRequest request = {
        .maps = &map, .map_count = 1, .perception = perception, .config = &search_config};
    Status status = compute_prior_components(&resolved, &request, &created->components);
    const PosteriorConfig bound_config = {
        .map = map,
        .perception = &created->perception,
        .model = config->model,
        .region = config->region,
        .components = {created->components, config->prior_count, 0}};
    if (status == RELOCD_OK)
        status = posterior_init(&resolved, &created->posterior, &bound_config);
    if (status == RELOCD_OK)
        *posterior = created;
    else
        relocd_posterior_destroy(created);
    return status;
}

void relocd_posterior_destroy(relocd_posterior *posterior) {
    if (!posterior)
        return;
    posterior_free(&posterior->posterior);
    memory_free(posterior->components);
    memory_free(posterior);
}

Region relocd_posterior_get_region(const relocd_posterior *posterior) {
    return posterior->posterior.prior.region;
}

Status relocd_posterior_sample(const Context *context, relocd_posterior *posterior,
                               const SamplerConfig *config, Samples *samples) {
    *samples = (Samples){};
    if (!posterior || relocd_validate_context(context) || relocd_validate_sampler_config(config))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    // The caller's k bounds the likelihood, and the sampler's the posterior density.
    const double log_prior = posterior->posterior.prior.log_peak;
    SamplerConfig density_config = *config;
    density_config.log_k += log_prior;

    Target target;
    Status status = make_posterior_target(&posterior->posterior, get_envelope_draw_count(config),
                                          &resolved, &target);
    if (status == RELOCD_OK)
        status = sample_target(&target, &density_config, &resolved, samples);
    envelope_free(&target.envelope);
    samples->log_k -= log_prior;
    return status;
}

Status relocd_posterior_compute_histogram(const Context *context, relocd_posterior *posterior,
                                          const relocd_histogram_config *config,
                                          Histogram *histogram) {
    *histogram = (Histogram){};
    if (!posterior || relocd_validate_context(context) || relocd_validate_histogram_config(config))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    const Pose detail = histogram_set_axes(histogram, &posterior->posterior.prior.region, config);
    if (grid_cells(histogram->axes) > RELOCD_MAX_GRID_CELLS)
        return RELOCD_TOO_LARGE;
    const EnvelopeRequest request = {.purpose = ENVELOPE_FOR_HISTOGRAM};
    Envelope envelope;
    bool complete = true;
    Status status =
        build_envelope(&resolved, &posterior->posterior, &request, &envelope, &complete);
    if (status == RELOCD_OK)
        status = histogram_fill(&envelope, detail, &resolved, histogram);
    envelope_free(&envelope);
    return status;
}
