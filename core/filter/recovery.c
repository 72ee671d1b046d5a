#include "core/filter/recovery.h"

#include "core/filter/candidates.h"
#include "core/filter/fit_monitor.h"
#include "core/filter/search.h"

constexpr size_t MAX_CANDIDATE_COUNT = 256;
// A belief that has been localized ignores a search with less log evidence.
constexpr double MIN_SEARCH_EVIDENCE_NATS = 2;
// A search for a tracked robot omits poses that fit worse. This is log(map volume / mode volume).
constexpr double LOG_MODE_COUNT = 17;
// A component gains the largest prior odds by staying localized over this distance.
constexpr double CONSOLIDATION_METRES = 15;
// Each search raises the prior odds of the components by the first value, up to the second.
constexpr double SEARCH_LOG_ODDS = 0.7;
constexpr double MAX_SEARCH_LOG_ODDS = 3.5;

constexpr double MAX_IGNORED_PROBABILITY = 0.005; // of unlisted poses
// The backoff counts new patches, in units of a whole view. Its interval grows with each search,
// and decays while none is needed.
constexpr double MIN_BACKOFF_VIEWS = 0.25;
constexpr double MAX_BACKOFF_VIEWS = 8;
constexpr double BACKOFF_GROWTH = 1.5;
constexpr double BACKOFF_DECAY_VIEWS = 4;
// A robot is parked if it moves less between two perceptions.
constexpr double MAX_PARKED_METRES = 0.005;
constexpr double MIN_STOP_VIEWS = 0.15;
// A crowd lowers the usual fit, but never puts an endpoint behind a wall. So a search is also due
// if this many new patches, plus this fraction of the view, are behind one.
constexpr double MIN_CROSSING_COUNT = 3;
constexpr double MAX_CROSSING_FRACTION = 0.05;
// If the whole map is too large to search, a tracked robot is searched for within this distance.
constexpr double LOCAL_SEARCH_METRES = 30;

void restart_evidence(BeliefState *state, bool is_given) {
    relocd_recovery_state *recovery = &state->recovery;
    window_clear(&state->window);
    state->diagnostics.reference = (relocd_reference_scan){};
    state->diagnostics.is_stalled = false;
    recovery->start_region = relocd_get_unbounded_region();
    if (!is_given || !recovery->was_lost)
        recovery->backoff_interval = recovery->backoff_remaining = 0;
    recovery->is_prior_unchecked = is_given;
    recovery->was_kidnapped = false;
    recovery->confirmed_id = 0;
    if (is_given)
        return;
    recovery->unlisted_probability = MAX_UNLISTED_PROBABILITY;
    for (size_t i = 0; i < state->component_count; i++)
        state->components[i].log_prior_odds = CHANGED_MAP_LOG_ODDS;
}

// One landmark leaves a ring of poses, so a search uses those of the window too.
static const Perception *choose_perception(const UpdateContext *update, const Scorer *scorer) {
    const Perception *features = &scorer->recent.features;
    return update->perception->scan_count == 0 && update->perception->point_count == 0 &&
                   features->observation_count > update->view->count
               ? features
               : update->perception;
}

static bool is_leader_listed(const Mixture *mixture, const LocalizationResult *result) {
    for (size_t i = 0; mixture->count > 0 && i < result->hypothesis_count; i++)
        if (is_within_tolerance(get_default_thresholds().tolerance, result->hypotheses[i].pose,
                                mixture->entries->component.pose))
            return true;
    return false;
}

// Takes the odds of being on the map from a search that found the leader. `previous_id` is that of
// the leader before the search, or 0.
static void update_support(UpdateContext *update, const LocalizationResult *result,
                           uint64_t previous_id, bool had_no_pose) {
    relocd_recovery_state *recovery = &update->state->recovery;
    if (!is_leader_listed(&update->mixture, result)) {
        if (update->mixture.count == 0 || (had_no_pose && result->off_map_probability > 0.5))
            recovery->support = -MAX_ON_MAP_LOG_ODDS;
        return;
    }
    // Each further search for a lost robot is another try at a chance match.
    const double log_odds = clamp(
        recovery->was_lost ? LOST_ON_MAP_LOG_ODDS + result->log_evidence
                           : log((1 - result->off_map_probability) / result->off_map_probability),
        -MAX_ON_MAP_LOG_ODDS, MAX_ON_MAP_LOG_ODDS);
    if (previous_id == 0 || update->mixture.entries->component.id != previous_id ||
        log_odds > recovery->support - recovery->deficit) {
        recovery->support = log_odds;
        recovery->deficit = 0;
    }
}

// A pose that search after search has not listed, or whose component was removed, becomes less
// likely than the window alone would show.
static void increase_prior_odds(UpdateContext *update) {
    const double gain = SEARCH_LOG_ODDS * (1 - update->state->recovery.unlisted_probability);
    for (size_t i = 0; i < update->mixture.count; i++) {
        double *log_odds = &update->mixture.entries[i].component.log_prior_odds;
        *log_odds = max_double(*log_odds, min_double(*log_odds + gain, MAX_SEARCH_LOG_ODDS));
    }
}

static void back_off(BeliefState *state) {
    relocd_recovery_state *recovery = &state->recovery;
    recovery->was_lost = is_lost(state);
    const bool is_urgent =
        recovery->unlisted_probability > MAX_IGNORED_PROBABILITY && !recovery->was_lost;
    recovery->backoff_interval = clamp(is_urgent ? 0 : BACKOFF_GROWTH * recovery->backoff_interval,
                                       MIN_BACKOFF_VIEWS, MAX_BACKOFF_VIEWS);
    recovery->backoff_remaining = recovery->backoff_interval;
}

static bool is_leader_certain(const UpdateContext *update) {
    return update->mixture.count > 0 &&
           exp(update->mixture.entries->component.log_weight) *
                   (1 - update->state->recovery.unlisted_probability) >=
               update->state->config.thresholds.min_probability;
}

// Returns the id of the leader, which gets one if it has none yet.
static uint64_t assign_leader_id(UpdateContext *update) {
    Component *leader = &update->mixture.entries->component;
    if (leader->id == 0)
        leader->id = ++update->state->last_component_id;
    return leader->id;
}

static Status search_and_add(UpdateContext *update, SearchRequest request) {
    BeliefState *state = update->state;
    Mixture *mixture = &update->mixture;
    const uint64_t leader_id = mixture->count > 0 ? mixture->entries->component.id : 0;
    const bool had_no_pose = state->recovery.unlisted_probability == MAX_UNLISTED_PROBABILITY;
    Scorer scorer;
    LocalizationResult result = {};
    Status status = scorer_init(&scorer, update);
    request.perception = choose_perception(update, &scorer);
    request.max_count = MAX_CANDIDATE_COUNT;
    if (status == RELOCD_OK)
        status = run_search(update, &request, &result);
    const bool has_candidates = result.hypothesis_count > 0 &&
                                (result.log_evidence > MIN_SEARCH_EVIDENCE_NATS ||
                                 state->diagnostics.localized_id == 0 || mixture->count == 0);
    if (status == RELOCD_OK && has_candidates)
        status = add_candidates(update, &scorer, &result);
    if (status == RELOCD_OK && has_candidates)
        increase_prior_odds(update);
    limit_prior_odds(update, 0);
    // Earlier observations are no evidence for a track that the present one contradicts.
    const bool is_outdated = request.perception != update->perception && mixture->count > 0 &&
                             mixture->entries->component.id == leader_id && !is_lost(state);
    if (status == RELOCD_OK && !is_outdated)
        update_support(update, &result, leader_id, had_no_pose);
    state->recovery.confirmed_id = is_leader_certain(update) ? assign_leader_id(update) : 0;
    back_off(state);
    relocd_localization_result_free(&result);
    scorer_free(&scorer);
    return status;
}

Status search_for_components(UpdateContext *update, const Region *region) {
    update->state->recovery.start_region = *region;
    return search_and_add(update,
                          (SearchRequest){.region = *region, .min_log_evidence = -INFINITY});
}

static bool are_walls_crossed(const UpdateContext *update) {
    return update->crossing_count >=
           MIN_CROSSING_COUNT + MAX_CROSSING_FRACTION * (double)update->view->count;
}

void discount_unlisted_poses(UpdateContext *update, double log_evidence) {
    relocd_recovery_state *recovery = &update->state->recovery;
    const double evidence = max_double(compute_on_map_evidence(update, log_evidence), 0);
    double log_odds = log(recovery->unlisted_probability / (1 - recovery->unlisted_probability)) -
                      update->novelty * evidence;
    // A search might have found a pose that fits as well as recent perceptions did.
    if (is_fit_poor(update, log_evidence))
        log_odds = max_double(log_odds,
                              get_expected_evidence(update) - log_evidence - SCAN_BREAK_LOG_ODDS);
    if (are_walls_crossed(update))
        log_odds = max_double(log_odds, 0);
    recovery->unlisted_probability = min_double(1 / (1 + exp(-log_odds)), MAX_UNLISTED_PROBABILITY);
    limit_prior_odds(update, 0);
}

bool advance_backoff(UpdateContext *update) {
    relocd_recovery_state *recovery = &update->state->recovery;
    // A robot that fits again after it was lost is checked at once.
    const bool has_returned = recovery->was_lost && !is_lost(update->state);
    // A parked robot sees nothing new, so its backoff would never expire. It gets one search.
    const Pose motion = update_get_pending_motion(update);
    const bool has_stopped =
        update->novelty == 0 && measure_travel(motion) < MAX_PARKED_METRES &&
        recovery->backoff_interval - recovery->backoff_remaining >= MIN_STOP_VIEWS;
    recovery->backoff_remaining =
        has_returned || has_stopped ? 0
                                    : max_double(recovery->backoff_remaining - update->novelty, 0);
    recovery->was_lost &= !has_returned;
    return recovery->backoff_remaining == 0;
}

Status search_if_due(UpdateContext *update, double log_evidence) {
    relocd_recovery_state *recovery = &update->state->recovery;
    if (!update_can_recover(update)) {
        discount_unlisted_poses(update, log_evidence);
        return RELOCD_OK;
    }
    const bool may_search = advance_backoff(update);
    const bool is_unproven =
        recovery->is_prior_unchecked || is_lost(update->state) ||
        recovery->unlisted_probability > MAX_IGNORED_PROBABILITY ||
        update->mixture.entries->component.log_prior_odds < GIVEN_POSE_LOG_ODDS;
    if (!is_unproven && !is_fit_poor(update, log_evidence) && !are_walls_crossed(update)) {
        recovery->backoff_interval *= exp(-update->novelty / BACKOFF_DECAY_VIEWS);
        recovery->backoff_remaining =
            min_double(recovery->backoff_remaining, recovery->backoff_interval);
        return RELOCD_OK;
    }
    // The true pose may be one that was never listed, so a search precedes `localized`.
    const uint64_t leader_id = update->mixture.entries->component.id;
    const bool needs_confirmation = is_leader_certain(update) && !is_lost(update->state) &&
                                    leader_id != recovery->confirmed_id &&
                                    leader_id != update->state->diagnostics.localized_id;
    if (!may_search && !needs_confirmation)
        return RELOCD_OK;
    SearchRequest request = {
        .region = relocd_get_unbounded_region(),
        .min_log_evidence = is_unproven ? -INFINITY : max_double(log_evidence - LOG_MODE_COUNT, 0),
        .is_optional = true};
    Status status = search_and_add(update, request);
    if (status == RELOCD_TOO_LARGE && leader_id == update->state->diagnostics.localized_id) {
        const Pose pose = update->mixture.entries->component.pose;
        request.region.x = interval_expand((Interval){pose.x, pose.x}, LOCAL_SEARCH_METRES);
        request.region.y = interval_expand((Interval){pose.y, pose.y}, LOCAL_SEARCH_METRES);
        status = search_and_add(update, request);
    }
    // Without a complete search, the unlisted probability stays and tracking goes on.
    return status == RELOCD_TOO_LARGE ? RELOCD_OK : status;
}

void adjust_prior_odds(UpdateContext *update, double travel) {
    Component *leader = &update->mixture.entries->component;
    const bool is_localized =
        leader->id == update->state->diagnostics.localized_id && is_leader_certain(update);
    const double direction = is_lost(update->state) ? -1 : is_localized;
    leader->log_prior_odds = clamp(leader->log_prior_odds + direction * MAX_PRIOR_LOG_ODDS *
                                                                travel / CONSOLIDATION_METRES,
                                   0, MAX_PRIOR_LOG_ODDS);
}
