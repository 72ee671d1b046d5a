#include "core/filter/odometry_checks.h"

#include "core/filter/alerts.h"
#include "core/filter/priors.h"
#include "core/filter/reference_scan.h"
#include "core/filter/scanner_checks.h"

// A motion may be a jump if it is longer than this, plus a multiple of the one before.
constexpr double MIN_JUMP_METRES = 0.3;
constexpr double MIN_JUMP_RATIO = 2;
// Odometry has restarted if it jumps by the first distance to within the second of its origin.
constexpr double MIN_RESTART_METRES = 2;
constexpr double MAX_RESTART_OFFSET_METRES = 0.1;

// The travel since the reference scan at which motion is first tested, and at which the reference
// is replaced. A stall that is not confirmed within the last distance has ended.
constexpr double MIN_TEST_TRAVEL_METRES = 0.1;
constexpr double REFERENCE_TRAVEL_METRES = 0.25;
constexpr double MAX_STALL_TRAVEL_METRES = 0.5;
// The noise at the start and the end of a stall, relative to that of a slip.
constexpr double STALL_SLIP_FRACTION = 0.3;

// A CUSUM test on the relative error of odometry. One reference scan counts for a limited travel,
// so that a single slip raises no alert.
constexpr double TOLERATED_RELATIVE_ERROR = 0.4;
constexpr double MAX_COUNTED_TRAVEL_METRES = 0.3;
constexpr double MISMATCH_THRESHOLD_METRES = 0.6;
constexpr double MAX_MISMATCH_METRES = 0.9;

// Tracking errors add to the estimate of odometry's noise, and smoothing takes from it, so it has
// a lower limit.
constexpr double NOISE_AVERAGING_METRES = 10;
constexpr double MIN_NOISE_RATIO = 0.2;

constexpr double MIN_VISIBLE_POINT_COUNT = 6;
constexpr double MIN_CONTINUOUS_FRACTION = 0.4; // of the visible points, that agree

bool is_jump_possible(const BeliefState *state, Pose delta) {
    return measure_travel(delta) >
           MIN_JUMP_METRES + MIN_JUMP_RATIO * measure_travel(state->diagnostics.last_delta);
}

static bool has_odometry_restarted(const BeliefState *state, Pose odometry, Pose delta) {
    const double last_travel = measure_travel(state->diagnostics.last_delta);
    return last_travel > 0 && is_jump_possible(state, delta) &&
           measure_travel(delta) > MIN_RESTART_METRES &&
           measure_travel(odometry) < MAX_RESTART_OFFSET_METRES + last_travel;
}

void read_motion(UpdateContext *update, const BeliefUpdate *request) {
    BeliefState *state = update->state;
    const MotionConfig *motion = &state->config.motion;
    Pose delta = request->delta ? *request->delta : (Pose){};
    bool has_restarted = false;
    state->has_odometry &= !request->odometry_reset;
    if (request->odometry) {
        if (state->has_odometry)
            delta = pose_between(state->odometry, *request->odometry);
        has_restarted = has_odometry_restarted(state, *request->odometry, delta);
        state->odometry = *request->odometry;
        state->has_odometry = true;
    }
    if (motion->type == RELOCD_MOTION_NONE) {
        update->step = motion_step(motion, (Pose){});
        update->has_moved = request->perception || request->delta || request->odometry;
        return;
    }
    if (has_restarted) {
        raise_event_alert(state, RELOCD_ALERT_ODOMETRY_JUMP);
        delta = state->diagnostics.last_delta;
    }
    // Where perceptions correct the pose, the configured noise follows them more closely.
    MotionConfig observed = *motion;
    if (state->diagnostics.is_in_aisle)
        observed.xy_per_metre *= sqrt(state->diagnostics.noise_ratio);
    update->step = has_restarted ? motion_slip(motion, delta) : motion_step(&observed, delta);
    update->has_moved = measure_travel(delta) > 0;
    age_scan_digests(state, measure_travel(delta));
    ReferenceScan *reference = &state->diagnostics.reference;
    reference->odometry_motion = pose_compose(reference->odometry_motion, delta);
}

void check_stall(UpdateContext *update) {
    relocd_diagnostics_state *diagnostics = &update->state->diagnostics;
    const MotionConfig *motion = &update->state->config.motion;
    const ReferenceScan *reference = &diagnostics->reference;
    const double travel = measure_travel(reference->odometry_motion);
    const bool was_stalled = diagnostics->is_stalled;
    const MotionTest test = update->perception && travel >= MIN_TEST_TRAVEL_METRES
                                ? reference_scan_test_motion(reference, update->perception)
                                : MOTION_UNKNOWN;
    update->is_motion_tested = test != MOTION_UNKNOWN;
    if (test == MOTION_ABSENT && is_jump_possible(update->state, update->step.mean)) {
        raise_event_alert(update->state, RELOCD_ALERT_ODOMETRY_JUMP);
        update->alternative =
            (typeof(update->alternative)){.is_set = true,
                                          .step = update->step,
                                          .log_odds = CONTRADICTED_STEP_LOG_ODDS,
                                          .max_log_odds = CONTRADICTED_STEP_LOG_ODDS};
    }
    diagnostics->is_stalled = test == MOTION_ABSENT || (was_stalled && test == MOTION_UNKNOWN &&
                                                        travel < MAX_STALL_TRAVEL_METRES);
    if (was_stalled && diagnostics->is_stalled) {
        update->step = motion_step(motion, (Pose){});
        update->has_moved = false;
    } else if (was_stalled || diagnostics->is_stalled) {
        const Pose actual = diagnostics->is_stalled ? (Pose){} : reference->odometry_motion;
        update->step =
            gaussian_scale(motion_slip(motion, pose_between(reference->tracked_motion, actual)),
                           STALL_SLIP_FRACTION);
        update->has_moved = true;
    }
}

static void accumulate_mismatch(BeliefState *state, double travel) {
    relocd_diagnostics_state *diagnostics = &state->diagnostics;
    const ReferenceScan *reference = &diagnostics->reference;
    const double error =
        measure_travel(pose_between(reference->odometry_motion, reference->tracked_motion));
    diagnostics->mismatch_metres =
        clamp(diagnostics->mismatch_metres +
                  min_double(travel, MAX_COUNTED_TRAVEL_METRES) *
                      (min_double(error / travel, 1) - TOLERATED_RELATIVE_ERROR),
              0, MAX_MISMATCH_METRES);
    set_alert(state, RELOCD_ALERT_ODOMETRY_MISMATCH,
              diagnostics->mismatch_metres > MISMATCH_THRESHOLD_METRES);
}

// Compares the distance that was tracked since the reference scan with the calibrated odometry's.
static void estimate_noise(BeliefState *state, const MixtureEntry *leader) {
    const Pose odometry = state->diagnostics.reference.odometry_motion;
    const Pose tracked = state->diagnostics.reference.tracked_motion;
    const double distance = hypot(odometry.x, odometry.y);
    const double variance = square(state->config.motion.xy_per_metre) * distance +
                            square(state->config.motion.xy_per_radian) * fabs(odometry.theta);
    if (!leader->is_corrected || state->diagnostics.is_in_aisle || !(variance > 0))
        return;
    const double error =
        hypot(tracked.x, tracked.y) - (1 + leader->component.scale_error) * distance;
    double *ratio = &state->diagnostics.noise_ratio;
    *ratio = clamp(*ratio - expm1(-distance / NOISE_AVERAGING_METRES) *
                                (square(error) / variance - *ratio),
                   MIN_NOISE_RATIO, 1);
}

void record_tracked_motion(UpdateContext *update, Pose motion, Pose pose) {
    BeliefState *state = update->state;
    relocd_diagnostics_state *diagnostics = &state->diagnostics;
    ReferenceScan *reference = &diagnostics->reference;
    reference->tracked_motion = pose_compose(reference->tracked_motion, motion);
    if (update->has_moved)
        diagnostics->last_delta = update->step.mean;
    if (!update->perception)
        return;
    const Point unobserved =
        update->mixture.count > 0 ? update->mixture.entries->fit.unobserved : (Point){};
    diagnostics->is_in_aisle = unobserved.x != 0 || unobserved.y != 0;
    const double travel = max_double(measure_travel(reference->odometry_motion),
                                     measure_travel(reference->tracked_motion));
    const bool is_due =
        update->is_motion_tested || (travel >= REFERENCE_TRAVEL_METRES && !diagnostics->is_stalled);
    if (is_due && state->config.motion.type != RELOCD_MOTION_NONE)
        accumulate_mismatch(state, travel);
    // Landmarks fix the distance too weakly to show odometry's noise.
    if (is_due && update->mixture.count > 0 && likelihood_get_field_terms(update->likelihood))
        estimate_noise(state, update->mixture.entries);
    if (is_due || (reference->point_count == 0 && update->perception->scan_count > 0))
        reference_scan_set(reference, update, pose);
}

bool is_scan_discontinuous(const UpdateContext *update, Pose motion) {
    const ReferenceScan *reference = &update->state->diagnostics.reference;
    const ScanAgreement agreement = reference_scan_compare(
        reference, update->perception, pose_compose(reference->tracked_motion, motion));
    return agreement.visible_count >= MIN_VISIBLE_POINT_COUNT &&
           agreement.agreement_count < MIN_CONTINUOUS_FRACTION * agreement.visible_count;
}
