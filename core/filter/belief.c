#include "core/filter/belief.h"

#include "core/filter/component_particles.h"
#include "core/filter/fingerprint.h"
#include "core/filter/fit_monitor.h"
#include "core/filter/recovery.h"
#include "core/filter/summary.h"

// Until the belief has learned its own.
constexpr double INITIAL_MEAN_FIT = 0.7;
constexpr double MAX_LOG_ODDS = 50;

BeliefConfig relocd_get_default_belief_config(void) {
    return (BeliefConfig){.min_particles = 128,
                          .max_particles = 5000,
                          .motion = get_default_motion_config(),
                          .model = relocd_get_default_model_config(),
                          .resampling = get_default_resampling_config(),
                          .thresholds = get_default_thresholds(),
                          .recovery = true};
}

void relocd_belief_state_reset(BeliefState *state, double off_map_probability,
                               double unlisted_probability) {
    state->component_count = 0;
    state->map_sigma = state->map_sigma_theta = 0;
    state->window.hit_count = state->window.miss_count = 0;
    state->recovery = (relocd_recovery_state){
        .unlisted_probability = min_double(unlisted_probability, MAX_UNLISTED_PROBABILITY),
        .support = clamp(log((1 - off_map_probability) / off_map_probability), -MAX_LOG_ODDS,
                         MAX_LOG_ODDS),
        .mean_fit = INITIAL_MEAN_FIT};
    state->diagnostics = (relocd_diagnostics_state){.noise_ratio = 1};
    state->fingerprint = (Fingerprint){};
    restart_evidence(state, unlisted_probability < 0.5);
}

void belief_free(Belief *belief) {
    particles_free(&belief->particles);
}

Status belief_summarize(const Context *context, Belief *belief) {
    const Pose pose = belief->state.summary.hypotheses[0].pose;
    return summarize_belief(context, belief, nullptr, &pose);
}

static Status copy_belief(const Context *context, const Belief *belief, Belief *next) {
    *next = (Belief){.state = belief->state};
    return particles_append(context, &next->particles, &belief->particles, 0);
}

static Status finish_edit(const Context *context, Status status, Belief *next) {
    if (status == RELOCD_OK)
        status = belief_summarize(context, next);
    if (status != RELOCD_OK)
        belief_free(next);
    return status;
}

Status belief_change_map(const Context *context, const Belief *belief, const Map *map,
                         bool is_revision, Belief *next) {
    const Status status = copy_belief(context, belief, next);
    BeliefState *state = &next->state;
    const bool is_unchanged = is_revision && fingerprint_matches(&state->fingerprint, map);
    state->fingerprint.is_set = false;
    if (is_unchanged) {
        window_remove_labelled(&state->window);
        fingerprint_refresh(&state->fingerprint, map, state->summary.hypotheses[0].pose);
    } else {
        restart_evidence(state, false);
        state->window.hit_count = state->window.miss_count = 0;
        state->recovery.support = GIVEN_POSE_LOG_ODDS;
        state->recovery.deficit = 0;
        state->recovery.was_lost = false;
    }
    return finish_edit(context, status, next);
}

Status belief_resample(const Context *context, const Belief *belief, size_t count, Belief *next) {
    *next = (Belief){.state = belief->state};
    BeliefConfig *config = &next->state.config;
    if (config->min_particles == config->max_particles)
        config->min_particles = config->max_particles = count;
    UpdateContext update = {
        .context = context, .state = &next->state, .random = {next->state.random_state}};
    Status status = mixture_init(context, &update.mixture, &belief->state, &belief->particles);
    if (status == RELOCD_OK)
        status = update.mixture.count > 0
                     ? resample_component_particles(&update, count, &next->particles)
                     : resample(context, &belief->particles, config->resampling.scheme, count,
                                &update.random, &next->particles);
    mixture_store(&update.mixture, &next->state);
    next->state.random_state = update.random.state;
    update_free(&update);
    return finish_edit(context, status, next);
}

static Pose transform_pose(const void *transform, Pose pose) {
    return pose_compose(*(const Pose *)transform, pose);
}

// The new poses have the prior odds of a given pose, unless the belief was never localized there.
Status belief_transform(const Context *context, const Belief *belief, Pose transform,
                        Belief *next) {
    const Status status = copy_belief(context, belief, next);
    BeliefState *state = &next->state;
    particles_apply(&next->particles, transform_pose, &transform);
    for (size_t i = 0; i < state->component_count; i++) {
        component_transform(&state->components[i], transform);
        state->components[i].inlier_fraction = 0;
    }
    Hypothesis *best = state->summary.hypotheses;
    best->pose = pose_compose(transform, best->pose);
    best->inlier_fraction = 0;
    state->fingerprint.centre = pose_compose(transform, state->fingerprint.centre);
    const bool is_given = state->component_count == 0 || state->recovery.is_prior_unchecked ||
                          state->components[0].id == state->diagnostics.localized_id;
    restart_evidence(state, is_given);
    if (is_given && state->component_count > 0)
        state->components[0].log_prior_odds = MAX_PRIOR_LOG_ODDS;
    return finish_edit(context, status, next);
}
