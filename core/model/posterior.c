#include "core/model/posterior.h"

#include <string.h>

// On a grid, most of the root may be walls and unknown space, where no pose needs a likelihood.
static void evaluate_on_grid(void *user_data, const Pose *poses, size_t count,
                             const double *log_thresholds, double *log_densities) {
    Posterior *posterior = user_data;
    memset(log_densities, 0, count * sizeof *log_densities);
    prior_add_log_densities(&posterior->prior, poses, count, log_densities);
    Pose possible_poses[BATCH_SIZE];
    double likelihood_thresholds[BATCH_SIZE];
    uint8_t indices[BATCH_SIZE] = {};
    size_t possible_count = 0;
    for (size_t i = 0; i < count; i++) {
        possible_poses[possible_count] = poses[i];
        likelihood_thresholds[possible_count] =
            log_thresholds ? log_thresholds[i] - log_densities[i] : -INFINITY;
        indices[possible_count] = (uint8_t)i;
        possible_count += log_densities[i] > -INFINITY;
    }
    double log_likelihoods[BATCH_SIZE];
    likelihood_evaluate_above(posterior->likelihood, possible_poses, possible_count,
                              likelihood_thresholds, log_likelihoods);
    for (size_t k = 0; k < possible_count; k++)
        log_densities[indices[k]] += log_likelihoods[k];
}

static void evaluate(void *user_data, const Pose *poses, size_t count, const double *log_thresholds,
                     double *log_densities) {
    (void)log_thresholds;
    Posterior *posterior = user_data;
    relocd_likelihood_evaluate(posterior->likelihood, poses, count, log_densities);
    prior_add_log_densities(&posterior->prior, poses, count, log_densities);
}

static void bound(void *user_data, Box *boxes, size_t count, double log_threshold) {
    Posterior *posterior = user_data;
    const Prior *prior = &posterior->prior;
    likelihood_bound(posterior->likelihood, boxes, count, log_threshold - prior->log_peak);
    prior_bound(prior, boxes, count);
}

Status posterior_init(const Context *context, Posterior *posterior, const PosteriorConfig *config) {
    *posterior = (Posterior){.config = *config};

    Status status = likelihood_create(context, config->map, config->perception, &config->model,
                                      &config->options, &posterior->likelihood);
    if (status != RELOCD_OK)
        return status;
    const LikelihoodTraits *traits = likelihood_get_traits(posterior->likelihood);
    status = prior_init(&posterior->prior, config->map, &config->region, traits->max_range,
                        config->components);
    if (status != RELOCD_OK) {
        posterior_free(posterior);
        return status;
    }
    if (config->is_relative_to_off_map)
        prior_scale(&posterior->prior,
                    -likelihood_get_log_off_map(posterior->likelihood, posterior->prior.volume));
    posterior->density =
        (Density){.evaluate = config->map->grid_layer != nullptr ? evaluate_on_grid : evaluate,
                  .bound = bound,
                  .user_data = posterior,
                  .root = posterior->prior.root,
                  .axis = posterior->prior.axis,
                  .rotation_radius = traits->rotation_radius};
    return RELOCD_OK;
}

void posterior_free(Posterior *posterior) {
    relocd_likelihood_destroy(posterior->likelihood);
    posterior->likelihood = nullptr;
}
