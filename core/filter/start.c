// The initial distribution of a belief.
#include "core/base/moments.h"
#include "core/filter/fit_monitor.h"
#include "core/filter/odometry_checks.h"
#include "core/filter/recovery.h"
#include "core/filter/rejection.h"
#include "core/model/prior.h"

// The standard deviations of a starting pose that comes without a covariance.
constexpr double START_SIGMA_METRES = 0.15;
constexpr double START_SIGMA_RADIANS = 0.05;
// How far beyond its landmarks a robot may start, where the region is open.
constexpr double START_MARGIN_METRES = 5;

static Status start_from_pose(UpdateContext *update, const BeliefStart *start) {
    const Covariance default_covariance = {{{square(START_SIGMA_METRES)},
                                            {0, square(START_SIGMA_METRES)},
                                            {0, 0, square(START_SIGMA_RADIANS)}}};
    const Pose pose = {start->pose.x, start->pose.y, angle_wrap(start->pose.theta)};
    Gaussian gaussian;
    if (!gaussian_init_semidefinite(&gaussian, pose,
                                    start->covariance ? start->covariance : &default_covariance))
        return RELOCD_IMPOSSIBLE;
    Component component = component_create(&update->state->config.motion, &gaussian);
    component.log_prior_odds = MAX_PRIOR_LOG_ODDS;
    const MixtureEntry entry = make_mixture_entry(&component);
    return mixture_append(update->context, &update->mixture, &entry);
}

static void propose_in_box(void *user_data, const Transition *transition, Random *random,
                           Pose *next) {
    const Prior *prior = user_data;
    for (size_t i = 0; i < transition->count; i++)
        next[i] = box_draw(&prior->root, prior->axis, random);
}

static void accept_if_free(void *prior, const Transition *transition, const Pose *next,
                           double *probabilities) {
    for (size_t i = 0; i < transition->count; i++)
        probabilities[i] = prior_is_free(prior, next[i]);
}

static Status start_from_region(UpdateContext *update, const Region *region, Particles *particles) {
    Prior prior;
    Status status =
        prior_init(&prior, update->map, region, START_MARGIN_METRES, (PriorComponents){});
    if (status != RELOCD_OK)
        return status;
    const RejectionConfig config = {propose_in_box, accept_if_free, &prior,
                                    update->state->config.max_particles};
    // The proposal ignores where a particle comes from, so any one will do as the ancestor.
    const Particles centre = {&prior.root.centre, &(double){}, 1};
    RejectionReport report;
    status = rejection_update(&config, &centre, nullptr, &update->random, update->context,
                              particles, &report);
    update->report.complete = report.complete;
    return status;
}

static Status start_from_perception(UpdateContext *update, const BeliefStart *start,
                                    Particles *particles) {
    Status status = update_set_perception(update, start->perception);
    if (status != RELOCD_OK)
        return status;
    Patches added;
    update_observe_patches(update, &added);
    status = search_for_components(update, &start->region);
    if (!update_can_continue(update, status))
        return status;
    if (update->mixture.count == 0)
        return start_from_region(update, &start->region, particles);
    record_tracked_motion(update, (Pose){}, update->mixture.entries->component.pose);
    return RELOCD_OK;
}

static Status make_distribution(UpdateContext *update, const BeliefStart *start,
                                Particles *particles) {
    if (start->type == RELOCD_START_POSE)
        return start_from_pose(update, start);
    if (start->type == RELOCD_START_REGION)
        return start_from_region(update, &start->region, particles);
    if (start->type == RELOCD_START_PERCEPTION)
        return start_from_perception(update, start, particles);
    const relocd_particles *given = &start->particles;
    return particles_from_log_weights(update->context, particles, given->poses, given->log_weights,
                                      given->count);
}

// A landmark map has no outside: its landmarks are seen from beyond its bounds.
static bool is_outside_map(const UpdateContext *update, const Particles *particles) {
    if (!update->map->grid_layer)
        return false;
    Region inside = relocd_get_unbounded_region();
    inside.x = update->map->bounds.x;
    inside.y = update->map->bounds.y;
    for (size_t i = 0; i < particles->count; i++)
        if (region_contains(&inside, particles->poses[i]))
            return false;
    for (size_t i = 0; i < update->mixture.count; i++)
        if (region_contains(&inside, update->mixture.entries[i].component.pose))
            return false;
    return true;
}

Status belief_create(const BeliefConfig *config, const Map *map, const BeliefStart *start,
                     const Context *context, Belief *belief, BeliefReport *report) {
    *belief = (Belief){.state.config = *config};
    relocd_belief_state_reset(&belief->state, 0, 0);
    Patches view;
    UpdateContext update = {.context = context,
                            .map = map,
                            .state = &belief->state,
                            .previous_particles = &(Particles){},
                            .view = &view,
                            .random = random_seeded(start->seed),
                            .report = {.complete = true}};
    Status status = make_distribution(&update, start, &belief->particles);
    if (update_can_continue(&update, status)) {
        if (is_outside_map(&update, &belief->particles))
            belief->state.recovery.support = -MAX_ON_MAP_LOG_ODDS;
        status = finish_update(&update, belief, nullptr);
    }
    *report = update.report;
    if (!update_can_continue(&update, status))
        belief_free(belief);
    update_free(&update);
    return status;
}
