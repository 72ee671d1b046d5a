#include "core/filter/fit_monitor.h"

#include "core/filter/alerts.h"

// A match is evidence for the map if it beats the best chance match in a volume of poses, in square
// metres times radians. A track goes on while it beats that of the first volume. Support for a pose
// needs the stricter second one, which is about that of a prediction.
constexpr double TRACKING_VOLUME = 5;
constexpr double SUPPORT_VOLUME = 0.02;
constexpr double MAX_DEFICIT_NATS = 50;
// While the scans are continuous, a poor fit is more often a change in the map than a wrong pose.
constexpr double CONTINUOUS_DEFICIT_WEIGHT = 0.3;
// Without scans, a poor fit costs this much more, so that one stray observation ends `localized`.
constexpr double SCANLESS_DEFICIT_NATS = 2;

// Fits are 1 for a perfect match, and 0 for one that is no likelier than being off the map.
constexpr double FAIR_FIT = 0.6;
constexpr double POOR_FIT = 0.5;
constexpr double MAX_FIT_DECREASE = 0.25;
constexpr double COLLAPSE_FIT_DECREASE = 0.35;
constexpr double MISMATCH_FIT = 0.4;
// The mean fit follows a perception at the first rate, plus the second for one that is all new.
constexpr double MIN_FIT_RATE = 0.02;
constexpr double NOVEL_FIT_RATE = 0.3;

static double get_perfect_evidence(const UpdateContext *update) {
    const LikelihoodTraits *traits = likelihood_get_traits(update->likelihood);
    return max_double(traits->log_peak - traits->log_off_map, 1e-9);
}

static double compare_with_chance(const UpdateContext *update, double log_evidence, double volume) {
    return log_evidence + likelihood_get_traits(update->likelihood)->log_off_map -
           likelihood_get_log_off_map(update->likelihood, volume);
}

double compute_on_map_evidence(const UpdateContext *update, double log_evidence) {
    return compare_with_chance(update, log_evidence, TRACKING_VOLUME);
}

double get_expected_evidence(const UpdateContext *update) {
    return max_double(update->state->recovery.mean_fit, FAIR_FIT) * get_perfect_evidence(update);
}

bool is_fit_poor(const UpdateContext *update, double log_evidence) {
    return log_evidence <
           max_double(update->state->recovery.mean_fit - MAX_FIT_DECREASE, POOR_FIT) *
               get_perfect_evidence(update);
}

bool has_fit_collapsed(const UpdateContext *update, double log_evidence) {
    return log_evidence < (update->state->recovery.mean_fit - COLLAPSE_FIT_DECREASE) *
                              get_perfect_evidence(update);
}

// Evidence for the map raises the support only as far as it is new. Evidence against it is kept as
// a deficit, which any good perception reduces, so that passing obstacles have no lasting effect.
static void accumulate_evidence(UpdateContext *update, double log_evidence) {
    relocd_recovery_state *recovery = &update->state->recovery;
    const double evidence = compute_on_map_evidence(update, log_evidence);
    const double strict_evidence = compare_with_chance(update, log_evidence, SUPPORT_VOLUME);
    if (recovery->is_prior_unchecked && strict_evidence < 0) {
        recovery->support += max_double(strict_evidence, -MAX_DEFICIT_NATS);
    } else if (evidence > 0) {
        const double accumulated =
            recovery->support + update->novelty * max_double(strict_evidence, 0);
        recovery->support = min_double(
            max_double(accumulated, LOST_ON_MAP_LOG_ODDS + strict_evidence), MAX_ON_MAP_LOG_ODDS);
        recovery->deficit = max_double(recovery->deficit - evidence, 0);
    } else if (update->perception->scan_count > 0) {
        recovery->deficit -= CONTINUOUS_DEFICIT_WEIGHT * update->novelty * evidence;
    } else {
        // Without scans that show continuity, any perception may be the first after a kidnapping.
        recovery->deficit = max_double(recovery->deficit - update->novelty * evidence,
                                       SCANLESS_DEFICIT_NATS - evidence);
    }
    recovery->deficit = min_double(recovery->deficit, MAX_DEFICIT_NATS);
}

void monitor_fit(UpdateContext *update, double log_evidence) {
    relocd_recovery_state *recovery = &update->state->recovery;
    if (recovery->is_prior_unchecked)
        recovery->support = min_double(recovery->support, GIVEN_POSE_LOG_ODDS);
    if (is_lost(update->state)) {
        recovery->support = max_double(recovery->support - recovery->deficit, LOST_ON_MAP_LOG_ODDS);
        recovery->deficit = 0;
    }
    accumulate_evidence(update, log_evidence);
    if (!is_lost(update->state)) {
        const double fit = clamp(log_evidence / get_perfect_evidence(update), 0, 1);
        recovery->mean_fit +=
            (MIN_FIT_RATE + NOVEL_FIT_RATE * update->novelty) * (fit - recovery->mean_fit);
    }
    set_alert(update->state, RELOCD_ALERT_MAP_MISMATCH,
              !is_lost(update->state) && recovery->mean_fit < MISMATCH_FIT);
}
