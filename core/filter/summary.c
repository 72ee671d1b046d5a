#include "core/filter/summary.h"

#include "core/base/moments.h"
#include "core/filter/alerts.h"
#include "core/filter/component.h"
#include "core/filter/fit_monitor.h"
#include "core/filter/particle_clusters.h"

#include <string.h>

// While odometry and the track disagree, one of them is wrong, as with a wrong scanner mount.
constexpr double MISMATCH_PROBABILITY_FACTOR = 0.49;

// Position and heading are taken as independent. The disc's probability is an integral over the
// direction of a whitened draw, whose integrand is smooth and periodic.
double compute_probability_within(const Covariance *covariance, Tolerance tolerance) {
    constexpr int DIRECTION_COUNT = 8;
    const double (*at)[3] = covariance->at;
    const double mean_variance = (at[0][0] + at[1][1]) / 2;
    const double radius = hypot((at[0][0] - at[1][1]) / 2, at[0][1]);
    double outside = 0;
    for (int i = 0; i < DIRECTION_COUNT; i++) {
        const double variance = mean_variance + radius * cos((i + 0.5) * PI / DIRECTION_COUNT);
        outside += exp(-square(tolerance.distance) / (2 * max_double(variance, 1e-300)));
    }
    const double heading_probability =
        tolerance.angle >= PI ? 1 : erf(tolerance.angle / sqrt(2 * max_double(at[2][2], 1e-300)));
    return (1 - outside / DIRECTION_COUNT) * heading_probability;
}

// Adds `component`, which is within the tolerance of `hypothesis`, and returns its weight.
static double add_to_hypothesis(const BeliefState *state, const Component *component,
                                Hypothesis *hypothesis) {
    Covariance covariance = component_get_covariance(component);
    covariance.at[0][0] += square(state->map_sigma);
    covariance.at[1][1] += square(state->map_sigma);
    covariance.at[2][2] += square(state->map_sigma_theta);
    covariance_add(&covariance, 1, pose_offset(hypothesis->pose, component->pose));
    const double weight = exp(component->log_weight);
    hypothesis->probability +=
        weight * compute_probability_within(&covariance, state->config.thresholds.tolerance);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            hypothesis->covariance.at[row][column] += weight * covariance.at[row][column];
    return weight;
}

static void insert_hypothesis(BeliefSummary *summary, const Hypothesis *hypothesis) {
    size_t index = summary->hypothesis_count++;
    for (; index > 0 && summary->hypotheses[index - 1].probability < hypothesis->probability;
         index--)
        summary->hypotheses[index] = summary->hypotheses[index - 1];
    summary->hypotheses[index] = *hypothesis;
}

// The heaviest remaining component takes all that are within the tolerance of it.
static void summarize_components(BeliefState *state, const Likelihood *likelihood) {
    bool is_taken[RELOCD_BELIEF_MAX_HYPOTHESES] = {};
    state->summary.hypothesis_count = 0;
    for (size_t i = 0; i < state->component_count; i++) {
        Component *first = &state->components[i];
        if (likelihood)
            first->inlier_fraction =
                relocd_likelihood_compute_inlier_fraction(likelihood, first->pose);
        if (is_taken[i])
            continue;
        Hypothesis hypothesis = {.pose = first->pose, .inlier_fraction = first->inlier_fraction};
        double weight = 0;
        for (size_t k = i; k < state->component_count; k++) {
            if (is_taken[k] || !is_within_tolerance(state->config.thresholds.tolerance, first->pose,
                                                    state->components[k].pose))
                continue;
            is_taken[k] = true;
            weight += add_to_hypothesis(state, &state->components[k], &hypothesis);
        }
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                hypothesis.covariance.at[row][column] /= max_double(weight, 1e-300);
        insert_hypothesis(&state->summary, &hypothesis);
    }
}

static Status summarize_particles(const Context *context, Belief *belief,
                                  const Likelihood *likelihood, const Pose *expected_pose) {
    BeliefSummary *summary = &belief->state.summary;
    const ClusterRequest request = {.tolerance = belief->state.config.thresholds.tolerance,
                                    .expected_pose = expected_pose,
                                    .likelihood = is_lost(&belief->state) ? nullptr : likelihood};
    Clusters clusters;
    const Status status = cluster_particles(context, &belief->particles, &request, &clusters);
    if (status != RELOCD_OK)
        return status;
    clusters.hypotheses[0].inlier_fraction = summary->hypotheses[0].inlier_fraction;
    for (size_t i = 0; likelihood && i < clusters.count; i++)
        clusters.hypotheses[i].inlier_fraction =
            relocd_likelihood_compute_inlier_fraction(likelihood, clusters.hypotheses[i].pose);
    summary->hypothesis_count = clusters.count;
    memcpy(summary->hypotheses, clusters.hypotheses, clusters.count * sizeof(Hypothesis));
    return RELOCD_OK;
}

// Raises the alert while the component that was last localized is neither the best nor likely.
static void check_pose_jump(BeliefState *state) {
    uint64_t *localized_id = &state->diagnostics.localized_id;
    bool is_continued = *localized_id == 0;
    uint64_t best_id = 0;
    for (size_t i = state->component_count; i-- > 0;) {
        const Component *component = &state->components[i];
        const bool is_best = is_within_tolerance(
            state->config.thresholds.tolerance, component->pose, state->summary.hypotheses[0].pose);
        is_continued |=
            component->id == *localized_id &&
            (is_best || exp(component->log_weight) > 1 - state->config.thresholds.min_probability);
        best_id = is_best ? component->id : best_id;
    }
    if (!is_continued && state->summary.status != RELOCD_LOST)
        raise_event_alert(state, RELOCD_ALERT_POSE_JUMP);
    if (state->summary.status == RELOCD_LOCALIZED)
        *localized_id = best_id;
}

Status summarize_belief(const Context *context, Belief *belief, const Likelihood *likelihood,
                        const Pose *expected_pose) {
    BeliefState *state = &belief->state;
    BeliefSummary *summary = &state->summary;
    Status status = RELOCD_OK;
    if (state->component_count > 0)
        summarize_components(state, likelihood);
    else
        status = summarize_particles(context, belief, likelihood, expected_pose);
    if (status != RELOCD_OK)
        return status;
    summary->effective_sample_size = particles_effective_size(&belief->particles);
    summary->off_map_probability = get_off_map_probability(state);
    const double factor =
        (1 - summary->off_map_probability) * (1 - state->recovery.unlisted_probability) *
        (is_alert_raised(state, RELOCD_ALERT_ODOMETRY_MISMATCH) ? MISMATCH_PROBABILITY_FACTOR : 1);
    for (size_t i = 0; i < summary->hypothesis_count; i++)
        summary->hypotheses[i].probability =
            min_double(summary->hypotheses[i].probability, 1) * factor;
    summary->status = decide_status(&state->config.thresholds, summary->hypotheses[0].probability,
                                    summary->off_map_probability, true);
    if (state->component_count > 0)
        check_pose_jump(state);
    summary->alerts = 0;
    for (unsigned alert = 0; alert < RELOCD_ALERT_COUNT; alert++)
        summary->alerts |= (uint32_t)is_alert_raised(state, (relocd_alert)alert) << alert;
    return RELOCD_OK;
}
