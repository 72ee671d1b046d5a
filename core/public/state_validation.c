// Checks a belief's state that comes from outside, so that no value in it can make an update fail.
#include "core/filter/belief.h"
#include "core/public/entry.h"

constexpr double MAX_VARIANCE = 1e30;
constexpr double MAX_NATS = 1e3;
constexpr double MAX_WINDOW_METRES = 1e7;
constexpr double MAX_PATCH_COUNT = 1e6;

static bool is_probability(double value) {
    return is_within(value, 0, 1);
}

static bool is_summary_valid(const BeliefSummary *summary) {
    bool is_valid =
        (unsigned)summary->status <= RELOCD_LOST && isfinite(summary->off_map_probability) &&
        isfinite(summary->effective_sample_size) &&
        summary->alerts >> (unsigned)RELOCD_ALERT_COUNT == 0 && summary->hypothesis_count >= 1 &&
        summary->hypothesis_count <= RELOCD_BELIEF_MAX_HYPOTHESES;
    for (size_t i = 0; is_valid && i < summary->hypothesis_count; i++) {
        const Hypothesis *hypothesis = &summary->hypotheses[i];
        is_valid = hypothesis->map_index == 0 && is_pose_valid(hypothesis->pose) &&
                   isfinite(hypothesis->probability) && isfinite(hypothesis->inlier_fraction);
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                is_valid &= isfinite(hypothesis->covariance.at[row][column]) != 0;
    }
    return is_valid;
}

static bool is_component_valid(const relocd_component *component) {
    bool is_valid = component->id > 0 && component->map_index == 0 &&
                    is_within(component->log_weight, -100, 1e-6) &&
                    is_within(component->log_prior_odds, 0, MAX_NATS) &&
                    component->particle_count <= MAX_PARTICLE_COUNT &&
                    is_pose_valid(component->pose) && fabs(component->scale_error) <= 0.5 &&
                    fabs(component->heading_drift) <= 1 &&
                    is_probability(component->inlier_fraction);
    for (size_t i = 0; i < RELOCD_OPENING_COUNT; i++)
        is_valid &= isfinite(component->openings[i].x) && isfinite(component->openings[i].y);
    for (int row = 0; row < RELOCD_COMPONENT_DIMENSION; row++)
        for (int column = 0; column < RELOCD_COMPONENT_DIMENSION; column++)
            is_valid &= fabs(component->covariance[row][column]) <= MAX_VARIANCE;
    return is_valid;
}

static bool are_components_valid(const BeliefState *state) {
    bool is_valid = state->component_count <= RELOCD_BELIEF_MAX_HYPOTHESES &&
                    state->last_component_id < UINT64_MAX / 2 &&
                    is_within(state->map_sigma, 0, MAX_VARIANCE) &&
                    is_within(state->map_sigma_theta, 0, MAX_VARIANCE);
    for (size_t i = 0; is_valid && i < state->component_count; i++)
        is_valid = is_component_valid(&state->components[i]) &&
                   state->components[i].id <= state->last_component_id;
    return is_valid;
}

static bool is_window_valid(const relocd_evidence_window *window) {
    bool is_valid = is_within(window->odometer, 0, MAX_WINDOW_METRES) &&
                    hypot(window->pose.x, window->pose.y) <= 2 * MAX_WINDOW_METRES &&
                    fabs(window->pose.theta) <= PI &&
                    is_within(window->hit_count, 0, MAX_PATCH_COUNT) &&
                    is_within(window->miss_count, 0, MAX_PATCH_COUNT) &&
                    window->patch_count <= RELOCD_MAX_PATCHES;
    for (size_t i = 0; is_valid && i < window->patch_count; i++)
        is_valid = window->patches[i].type >= 0;
    return is_valid;
}

static bool is_recovery_valid(const relocd_recovery_state *recovery) {
    return is_within(recovery->unlisted_probability, 0, 1 - 1e-6) &&
           fabs(recovery->support) <= MAX_NATS && is_within(recovery->deficit, 0, MAX_NATS) &&
           is_probability(recovery->mean_fit) && is_within(recovery->backoff_interval, 0, 100) &&
           is_within(recovery->backoff_remaining, 0, 100) &&
           !relocd_validate_region(&recovery->start_region);
}

static bool are_diagnostics_valid(const relocd_diagnostics_state *diagnostics) {
    const relocd_reference_scan *reference = &diagnostics->reference;
    bool is_valid =
        reference->point_count <= RELOCD_MAX_REFERENCE_POINTS &&
        is_pose_valid(reference->odometry_motion) && is_pose_valid(reference->tracked_motion) &&
        is_pose_valid(diagnostics->last_delta) && is_pose_valid(diagnostics->pending_motion) &&
        is_probability(diagnostics->noise_ratio) && is_within(diagnostics->mismatch_metres, 0, 100);
    for (size_t i = 0; i < RELOCD_SCAN_DIGEST_COUNT; i++)
        is_valid &= is_within(diagnostics->scans[i].travel, 0, 100);
    return is_valid;
}

const char *relocd_validate_belief_state(const BeliefState *state) {
    REQUIRE(state, "state must not be null");
    REQUIRE(is_pose_valid(state->odometry), "odometry must be within 1e10");
    REQUIRE(are_components_valid(state),
            "components must be at most 50, with ids from 1 to last_component_id, log_weight from "
            "-100 to 0, and finite values");
    REQUIRE(is_window_valid(&state->window), "window must have at most 384 patches, an odometer "
                                             "from 0 to 1e7, and counts from 0 to 1e6");
    REQUIRE(is_recovery_valid(&state->recovery),
            "recovery must have probabilities from 0 to 1, log odds within 1000, backoffs from 0 "
            "to 100, and a valid start_region");
    REQUIRE(are_diagnostics_valid(&state->diagnostics),
            "diagnostics must have at most 128 reference points, poses within 1e10, and distances "
            "from 0 to 100");
    REQUIRE(is_pose_valid(state->fingerprint.centre), "fingerprint.centre must be within 1e10");
    REQUIRE(is_summary_valid(&state->summary),
            "summary must have finite values and from 1 to 50 hypotheses");
    return relocd_validate_belief_config(&state->config);
}
