#include "api/beliefs/stored_belief.h"

#include <stdio.h>

#include "api/base/numeric.h"

constexpr uint64_t YEAR_10000_MS = 253402300800000;

static bool is_within(double value, double low, double high) {
    return value >= low && value <= high;
}

static bool is_pose_in_range(relocd_pose pose, double limit) {
    return fabs(pose.x) <= limit && fabs(pose.y) <= limit && fabs(pose.theta) <= PI;
}

bool are_particles_in_range(relocd_particles particles) {
    bool is_valid = true;
    for (size_t i = 0; i < particles.count; i++)
        is_valid &= is_pose_in_range(particles.poses[i], MAX_COORDINATE_METRES);
    return is_valid;
}

static bool is_motion_valid(const relocd_motion_config *motion) {
    const double deviations[] = {motion->xy_per_metre,    motion->xy_per_radian,
                                 motion->theta_per_metre, motion->theta_per_radian,
                                 motion->walk_xy,         motion->walk_theta};
    bool is_valid = true;
    for (size_t i = 0; i < sizeof deviations / sizeof *deviations; i++)
        is_valid &= is_within(deviations[i], 0, MAX_SIGMA);
    return is_valid;
}

static bool is_sigma_valid(double sigma) {
    return isnan(sigma) || is_within(sigma, MIN_SIGMA, MAX_SIGMA);
}

static bool is_model_valid(const relocd_model_config *model) {
    return is_sigma_valid(model->sigma) && is_sigma_valid(model->sigma_range) &&
           is_sigma_valid(model->sigma_bearing) &&
           (isnan(model->outlier) || is_within(model->outlier, 0, MAX_OUTLIER_FRACTION));
}

// Checks only the limits that are tighter than the library's.
static bool is_config_valid(const relocd_belief_config *config) {
    const relocd_tolerance *tolerance = &config->thresholds.tolerance;
    return config->max_particles <= MAX_PARTICLES && is_motion_valid(&config->motion) &&
           is_model_valid(&config->model) &&
           is_within(config->resampling.threshold, 0, MAX_PARTICLES) &&
           is_within(tolerance->distance, MIN_TOLERANCE, MAX_DISTANCE_METRES) &&
           tolerance->angle >= MIN_TOLERANCE;
}

bool stored_belief_is_valid(const StoredBelief *stored, const relocd_belief_state *state) {
    return !relocd_validate_belief_state(state) && is_config_valid(&state->config) &&
           is_pose_in_range(state->odometry, MAX_COORDINATE_METRES) && stored->map_revision > 0 &&
           stored->updated_at < YEAR_10000_MS && stored->perceived_at < YEAR_10000_MS;
}

relocd_status stored_belief_set_seed(StoredBelief *stored, uint64_t seed) {
    relocd_belief_state state = *relocd_belief_get_state(stored->belief);
    relocd_belief_state_set_seed(&state, seed);
    relocd_belief *next = nullptr;
    const relocd_status status = relocd_belief_restore(
        nullptr, &state, relocd_belief_get_particles(stored->belief), false, &next);
    if (status == RELOCD_OK) {
        stored_belief_replace(stored, next);
        stored->seed = seed;
    }
    return status;
}

void stored_belief_set_map(StoredBelief *stored, const char *id, int64_t revision) {
    (void)snprintf(stored->map, sizeof stored->map, "%s", id);
    stored->map_revision = revision;
}

relocd_status stored_belief_change_map(StoredBelief *stored, const relocd_map *map,
                                       bool is_revision) {
    relocd_belief *next = nullptr;
    const relocd_status status =
        relocd_belief_change_map(nullptr, stored->belief, map, is_revision, &next);
    if (status == RELOCD_OK)
        stored_belief_replace(stored, next);
    return status;
}
