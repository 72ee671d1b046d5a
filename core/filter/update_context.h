// The workspace of one update. update.c runs the stages, each of which has its own header.
#pragma once

#include "core/filter/belief.h"
#include "core/filter/evidence.h"
#include "core/filter/mixture.h"

typedef struct {
    const Context *context;
    const Map *map;
    BeliefState *state; // of the next belief; it starts as a copy of the previous one
    const Particles *previous_particles;
    relocd_update_method method;

    Gaussian step;         // the distribution of the motion, before calibration
    bool has_moved;        // if not, `step` is not applied
    bool is_motion_tested; // the scans showed whether the robot has moved since the reference scan

    // Only if the update has a valid measurement.
    const Perception *perception;
    Likelihood *likelihood;
    const Rays *rays; // of all its measurements
    Rays own_rays;    // unless the likelihood has them
    Point wall_direction;
    Patches *view;         // the patches of the perception
    double novelty;        // the fraction of them that is new
    double crossing_count; // of the new patches, whose rays cross a wall at the best component

    Mixture mixture; // empty if the particles alone are the distribution
    // Another motion that may be the true one: a slip that the scans do not confirm, or the step
    // of odometry that they contradict. `proposals` has each component of `mixture` after it.
    struct {
        bool is_set;
        Gaussian step;
        double log_odds, max_log_odds; // against `step`: before and after the perception
    } alternative;
    Mixture proposals;

    Random random;
    BeliefReport report;
} UpdateContext;

// Binds `perception`, which must outlive the update, unless it has no valid measurement.
Status update_set_perception(UpdateContext *update, const Perception *perception);

// Sets the view and its novelty, adds its new patches to the window, and copies them to `added`.
void update_observe_patches(UpdateContext *update, Patches *added);

// Reduces the mixture, and makes its particles and the summary. Without components, `next` must
// have its particles, and `expected_pose` is as for summarize_belief.
Status finish_update(UpdateContext *update, Belief *next, const Pose *expected_pose);

void update_free(UpdateContext *update);

// Returns whether the update has neither failed nor been cancelled.
static inline bool update_can_continue(const UpdateContext *update, Status status) {
    return status == RELOCD_OK && update->report.complete;
}

// Returns whether components may be added, by a search or for a slip.
static inline bool update_can_recover(const UpdateContext *update) {
    return update->state->config.recovery && update->method == RELOCD_UPDATE_IMPORTANCE;
}

// Returns the step to apply, or nullptr if the robot has not moved.
static inline const Gaussian *update_get_step(const UpdateContext *update) {
    return update->has_moved ? &update->step : nullptr;
}

// Returns the motion since the last perception, this update's step included.
static inline Pose update_get_pending_motion(const UpdateContext *update) {
    return pose_compose(update->state->diagnostics.pending_motion, update->step.mean);
}

// Returns whether the robot has neither moved since the last perception, nor seen anything new.
static inline bool update_is_repeated(const UpdateContext *update) {
    return !update->has_moved && update->novelty == 0 &&
           squared_norm(update->state->diagnostics.pending_motion) == 0;
}

static inline EvidenceConfig update_get_evidence_config(const UpdateContext *update) {
    return (EvidenceConfig){update->context, update->map, &update->state->config.model,
                            &update->state->window};
}

// Returns the distance that a motion counts as, in metres.
static inline double measure_travel(Pose motion) {
    constexpr double METRES_PER_RADIAN = 0.5;
    return hypot(motion.x, motion.y) + METRES_PER_RADIAN * fabs(motion.theta);
}
