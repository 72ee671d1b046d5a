#include "core/filter/particle_set.h"

#include "core/filter/fit_monitor.h"
#include "core/filter/odometry_checks.h"
#include "core/filter/particle_clusters.h"
#include "core/filter/particle_steps.h"
#include "core/filter/recovery.h"

// Particles are diffuse if their clusters hold less than this.
constexpr double MIN_CLUSTERED_PROBABILITY = 0.99;
constexpr double REGION_MARGIN = 0.25; // metres and radians around a set that is searched
constexpr double INDEPENDENT_TRAVEL_METRES = 0.25;

Status convert_clusters_to_components(UpdateContext *update) {
    const BeliefState *state = update->state;
    Clusters clusters;
    const ClusterRequest request = {.tolerance = get_default_thresholds().tolerance,
                                    .expected_pose = &state->summary.hypotheses[0].pose};
    Status status =
        cluster_particles(update->context, update->previous_particles, &request, &clusters);
    double probability = 0;
    for (size_t i = 0; i < clusters.count; i++)
        probability += clusters.hypotheses[i].probability;
    if (probability < MIN_CLUSTERED_PROBABILITY)
        return status;
    for (size_t i = 0; i < clusters.count && status == RELOCD_OK; i++) {
        const Gaussian gaussian = make_mode_gaussian(&clusters.hypotheses[i]);
        Component component = component_create(&state->config.motion, &gaussian);
        component.id = ++update->state->last_component_id;
        component.log_prior_odds = state->recovery.is_prior_unchecked ? MAX_PRIOR_LOG_ODDS : 0;
        component.log_weight = log(max_double(clusters.hypotheses[i].probability, 1e-300));
        const MixtureEntry entry = make_mixture_entry(&component);
        status = mixture_append(update->context, &update->mixture, &entry);
    }
    mixture_normalize(&update->mixture);
    return status;
}

static Status predict_particles(UpdateContext *update, Particles *predicted) {
    const BeliefConfig *config = &update->state->config;
    const Particles *previous = update->previous_particles;
    Particles resampled = {};
    Status status = RELOCD_OK;
    update->report.resampled = resampling_due(&config->resampling, previous);
    if (update->report.resampled)
        status = resample(update->context, previous, config->resampling.scheme, previous->count,
                          &update->random, &resampled);
    *predicted = (Particles){};
    if (status == RELOCD_OK)
        status = move_particles(update, update->report.resampled ? &resampled : previous,
                                update_get_step(update), predicted);
    particles_free(&resampled);
    return status;
}

static Region make_bounding_region(const Particles *particles) {
    const double heading = particles->poses[0].theta;
    Bounds bounds = bounds_empty();
    Interval turn = {0, 0};
    for (size_t i = 0; i < particles->count; i++) {
        const Pose pose = particles->poses[i];
        const double offset = angle_wrap(pose.theta - heading);
        bounds_include(&bounds, (Point){pose.x, pose.y});
        turn = (Interval){min_double(turn.low, offset), max_double(turn.high, offset)};
    }
    Region region = relocd_get_unbounded_region();
    region.x = interval_expand(bounds.x, REGION_MARGIN);
    region.y = interval_expand(bounds.y, REGION_MARGIN);
    if (interval_length(turn) + 2 * REGION_MARGIN < TAU)
        region.theta =
            interval_expand((Interval){heading + turn.low, heading + turn.high}, REGION_MARGIN);
    return region;
}

// Weighing a diffuse set would find only chance matches, and concentrate on one.
static Status search_around(UpdateContext *update, Particles *predicted) {
    BeliefState *state = update->state;
    if (!advance_backoff(update))
        return RELOCD_OK;
    const bool needs_global_search = is_lost(state) || state->recovery.unlisted_probability > 0.5;
    const Region region = needs_global_search && state->config.recovery
                              ? relocd_get_unbounded_region()
                              : make_bounding_region(predicted);
    Patches added;
    window_clear(&state->window);
    update_observe_patches(update, &added);
    const Status status = search_for_components(update, &region);
    if (update->mixture.count > 0)
        particles_free(predicted);
    return status;
}

// Perceptions from nearly one pose repeat the same errors, so their likelihood has an exponent
// below 1.
static double get_likelihood_exponent(const UpdateContext *update) {
    if (update->state->config.motion.type == RELOCD_MOTION_NONE)
        return 1;
    const double travel = measure_travel(update_get_pending_motion(update));
    return clamp(travel / INDEPENDENT_TRAVEL_METRES, update->novelty, 1);
}

// A perception from off the map, or one that repeats the last, leaves the prediction as it is.
static Status correct_particles(UpdateContext *update, Particles *particles) {
    Particles corrected;
    double log_evidence = 0;
    Status status = weigh_particles(update, particles, &corrected, &log_evidence);
    if (!update_can_continue(update, status))
        return status;
    monitor_fit(update, log_evidence);
    discount_unlisted_poses(update, log_evidence);
    const double exponent = get_likelihood_exponent(update);
    if (update->method == RELOCD_UPDATE_REJECTION) {
        particles_free(&corrected);
        status = reject_particles(update, update->previous_particles, update_get_step(update),
                                  particles->count, &corrected);
    } else if (is_lost(update->state) || exponent == 0) {
        particles_free(&corrected);
        return status;
    } else if (exponent < 1) {
        for (size_t i = 0; i < corrected.count; i++)
            corrected.log_weights[i] =
                exponent * corrected.log_weights[i] + (1 - exponent) * particles->log_weights[i];
        particles_normalize(&corrected);
    }
    particles_free(particles);
    *particles = corrected;
    return status;
}

Status update_particle_set(UpdateContext *update, Particles *next) {
    BeliefState *state = update->state;
    const Pose motion = update->has_moved ? update->step.mean : (Pose){};
    Status status = predict_particles(update, next);
    window_move(&state->window, motion);
    if (update_can_continue(update, status) && update->perception) {
        Patches added;
        update_observe_patches(update, &added);
        status = is_plain_filter(&state->config) ? correct_particles(update, next)
                                                 : search_around(update, next);
    }
    record_tracked_motion(update, motion,
                          update->mixture.count > 0
                              ? update->mixture.entries->component.pose
                              : pose_compose(state->summary.hypotheses[0].pose, motion));
    return status;
}
