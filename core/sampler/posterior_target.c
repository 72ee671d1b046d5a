#include "core/sampler/posterior_target.h"

#include "core/search/strategy.h"

// Returns nanoseconds per pose, within a factor of about three on a current server.
static double estimate_cost(const PosteriorConfig *config) {
    const Perception *perception = config->perception;
    const bool has_scans = perception->scan_count > 0;
    const bool has_observations = perception->observation_count > 0;
    const double measurement_count = (double)relocd_count_measurements(perception);
    if (config->map->grid_layer)
        return 20 + (has_scans ? 3 : 1.5) * min_double(measurement_count, BATCH_SIZE);

    const double cost_per_landmark = has_observations ? 1.5 : 0.3;
    const double scored_count =
        has_scans ? min_double(measurement_count, BATCH_SIZE) : measurement_count;
    const bool has_ids = has_observations && perception->observations[0].id;
    const double candidate_count = has_ids ? 1 : (double)config->map->landmark_layer->count;
    return 10 + scored_count * (candidate_count <= 8 ? cost_per_landmark * candidate_count : 50);
}

Status make_posterior_target(Posterior *posterior, double draw_count, const Context *context,
                             Target *target) {
    *target = (Target){.cost = estimate_cost(&posterior->config)};
    const EnvelopeRequest request = {.purpose = ENVELOPE_FOR_EXACT_DRAWS, .draw_count = draw_count};
    bool complete = true;
    return build_envelope(context, posterior, &request, &target->envelope, &complete);
}
