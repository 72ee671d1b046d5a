#include "core/localize/prior_weights.h"

#include "core/base/log_space.h"
#include "core/estimate/gauss_newton.h"

constexpr size_t INTEGRATION_BATCH_COUNT = 32;
// Of the Laplace approximation, as the robust loss has heavier tails.
constexpr double PROPOSAL_SCALE = 3;

// Returns the log of the posterior's integral times exp(-d^2 / 2), where d is the Mahalanobis
// distance of `kernel`. It uses importance sampling from the Laplace approximation.
static double integrate_under_kernel(Posterior *posterior, const Gaussian *kernel) {
    const Gaussian proposal = gaussian_scale(
        refine_pose(posterior->likelihood, kernel, kernel->mean, BATCH_SIZE), PROPOSAL_SCALE);
    Random random = random_seeded(0);
    LogSum sum = log_sum_zero();
    for (size_t batch = 0; batch < INTEGRATION_BATCH_COUNT; batch++) {
        Pose poses[BATCH_SIZE];
        double log_densities[BATCH_SIZE];
        for (size_t i = 0; i < BATCH_SIZE; i++)
            poses[i] = gaussian_draw(&proposal, &random);
        posterior->density.evaluate(posterior, poses, BATCH_SIZE, nullptr, log_densities);
        for (size_t i = 0; i < BATCH_SIZE; i++)
            log_sum_add(&sum, log_densities[i] + (square(gaussian_distance(&proposal, poses[i])) -
                                                  square(gaussian_distance(kernel, poses[i]))) /
                                                     2);
    }
    return log_sum_total(sum) - gaussian_log_peak(&proposal) -
           log((double)(INTEGRATION_BATCH_COUNT * BATCH_SIZE));
}

// Sets the gain that would give the best hypothesis of `pilot` the odds of `confidence` against all
// other poses, were the component centred on it. Those count as at least one equal look-alike. If
// the component covers more mass where it is, that mass gets these odds instead.
static void calibrate_gain(Posterior *posterior, const LocalizationResult *pilot, double confidence,
                           PriorComponent *component) {
    Gaussian kernel = component->gaussian;
    kernel.mean = pilot->hypotheses->pose;
    const double log_kernel_mass =
        max_double(integrate_under_kernel(posterior, &kernel),
                   integrate_under_kernel(posterior, &component->gaussian));
    const double best_fraction =
        min_double(pilot->probability / (1 - pilot->off_map_probability), 1);
    const double added_fraction =
        confidence / (1 - confidence) * max_double(1 - best_fraction, best_fraction) -
        best_fraction;
    const double log_gain =
        pilot->log_evidence + log(max_double(added_fraction, 0)) - log_kernel_mass;
    if (log_gain < INFINITY)
        component->log_gain = log_gain;
}

Status compute_prior_components(const Context *context, const MapSearchRequest *request,
                                PriorComponent **components) {
    const relocd_prior *priors = request->config->priors;
    const size_t count = request->config->prior_count;
    *components = count > 0 ? context_allocate(context, count, sizeof **components) : nullptr;
    if (!*components)
        return count > 0 ? RELOCD_OUT_OF_MEMORY : RELOCD_OK;
    // These gains apply if the pilot search finds nothing to compare with.
    for (size_t i = 0; i < count; i++) {
        PriorComponent *component = &(*components)[i];
        const double odds = priors[i].confidence / (1 - priors[i].confidence);
        *component = (PriorComponent){.log_gain = log(odds - 1), .map_index = priors[i].map_index};
        if (!gaussian_init(&component->gaussian, priors[i].pose.mean, &priors[i].pose.covariance))
            return RELOCD_INVALID_ARGUMENT;
    }

    LocalizeConfig config = *request->config;
    config.thresholds = get_default_thresholds();
    config.sample_count = 0;
    config.max_hypotheses = 1;
    const MapSearchRequest pilot_request = {.maps = request->maps,
                                            .map_count = request->map_count,
                                            .perception = request->perception,
                                            .config = &config};
    LocalizationResult pilot;
    Status status = search_maps(context, &pilot_request, &pilot);
    Posterior posterior = {};
    if (status == RELOCD_OK && pilot.complete && pilot.probability > 0 &&
        pilot.status != RELOCD_LOST) {
        status =
            init_map_posterior(context, &pilot_request, pilot.hypotheses->map_index, &posterior);
        for (size_t i = 0; i < count && status == RELOCD_OK; i++)
            calibrate_gain(&posterior, &pilot, priors[i].confidence, &(*components)[i]);
    }
    posterior_free(&posterior);
    relocd_localization_result_free(&pilot);
    return status == RELOCD_TOO_LARGE ? RELOCD_OK : status;
}
