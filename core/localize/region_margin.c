#include "core/localize/region_margin.h"

#include "core/base/log_space.h"
#include "core/search/strategy.h"

constexpr double MARGIN_METRES = 5;
constexpr double MARGIN_RADIANS = PI / 4;
// Of the prior density in the margin, relative to that inside. It is low, so that a region still
// selects one of several identical aisles.
constexpr double MARGIN_LOG_DENSITY_RATIO = -7;
// A leaf this far below the mass inside need only be sampled.
constexpr double SEARCH_MARGIN_NATS = 7;

static Region expand_region(Region region) {
    const double heading_margin =
        clamp((TAU - interval_length(region.theta)) / 2, 0, MARGIN_RADIANS);
    return (Region){.x = interval_expand(region.x, MARGIN_METRES),
                    .y = interval_expand(region.y, MARGIN_METRES),
                    .theta = interval_expand(region.theta, heading_margin),
                    .centre = region.centre,
                    .radius = region.radius + MARGIN_METRES};
}

static bool is_bounded(const Region *region) {
    return isfinite(region->x.low) || isfinite(region->x.high) || isfinite(region->y.low) ||
           isfinite(region->y.high) || isfinite(region->radius) ||
           interval_length(region->theta) < TAU;
}

// `log_ratio` converts the mass of `expanded` to that of the alternative.
static Status integrate_margin(const Context *context, Posterior *expanded, const Region *inside,
                               double log_ratio, double log_inside_mass, double *log_outside_mass,
                               bool *complete) {
    const double log_external_mass = log_inside_mass - log_ratio;
    const EnvelopeRequest request = {.purpose = ENVELOPE_FOR_HYPOTHESES,
                                     .log_external_mass = log_external_mass,
                                     .log_min_mass = log_external_mass - SEARCH_MARGIN_NATS};
    const RefinementConfig refinement = {
        .draws = 100, .mass_resolution = 0.01, .log_external_mass = log_external_mass};
    Envelope envelope;
    Status status = build_envelope(context, expanded, &request, &envelope, complete);
    if (status == RELOCD_OK)
        status = refine_envelope(&envelope, &refinement, context, complete);
    LogSum mass = log_sum_zero();
    for (size_t i = 0; i < envelope.boxes.count; i++) {
        const Box *box = &envelope.boxes.items[i];
        if (!region_contains(inside, box->centre))
            log_sum_add(&mass, box->log_density + box->log_volume);
    }
    *log_outside_mass = log_sum_total(mass) + log_ratio;
    envelope_free(&envelope);
    return status;
}

Status estimate_mass_outside_region(const Context *context, const Posterior *posterior,
                                    double log_inside_mass, double *log_outside_mass,
                                    bool *complete) {
    *log_outside_mass = -INFINITY;
    PosteriorConfig config = posterior->config;
    if (posterior->prior.is_whole_map || !is_bounded(&config.region))
        return RELOCD_OK;
    config.region = expand_region(config.region);
    Posterior expanded;
    Status status = posterior_init(context, &expanded, &config);
    if (status == RELOCD_OK) {
        const double log_ratio =
            MARGIN_LOG_DENSITY_RATIO + posterior->prior.log_uniform - expanded.prior.log_uniform;
        status = integrate_margin(context, &expanded, &posterior->config.region, log_ratio,
                                  log_inside_mass, log_outside_mass, complete);
    }
    posterior_free(&expanded);
    return status == RELOCD_IMPOSSIBLE ? RELOCD_OK : status;
}
