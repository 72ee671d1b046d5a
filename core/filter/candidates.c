#include "core/filter/candidates.h"

#include "core/base/log_space.h"
#include "core/filter/priors.h"

// Candidates are scored on the patches of this much travel.
constexpr double WINDOW_METRES = 30;
// Matches of a search with less log evidence may be by chance, and lose the difference, up to the
// prior odds of the leader, which may be such a match itself.
constexpr double MIN_CREDIBLE_EVIDENCE_NATS = 8;
// Candidates are compared with the components that are at most this much less likely than the
// first.
constexpr double REFERENCE_MARGIN_NATS = 3;
// A tracked pose keeps its lead over candidates while it has this log evidence.
constexpr double MIN_RETAINED_EVIDENCE_NATS = -5;

Status scorer_init(Scorer *scorer, const UpdateContext *update) {
    *scorer = (Scorer){};
    const EvidenceConfig config = update_get_evidence_config(update);
    Patches recent;
    window_list_recent(config.window, WINDOW_METRES, &recent);
    Status status = evidence_init(&scorer->recent, &config, &recent);
    if (status == RELOCD_OK)
        status = evidence_enable_refinement(&scorer->recent, &config);
    return status == RELOCD_OK ? evidence_init(&scorer->view, &config, update->view) : status;
}

void scorer_free(Scorer *scorer) {
    evidence_free(&scorer->recent);
    evidence_free(&scorer->view);
}

static PatchScore score_recent(const Scorer *scorer, const Component *component) {
    const Gaussian prior = component_get_gaussian(component);
    return evidence_score_pose(&scorer->recent, evidence_refine_pose(&scorer->recent, &prior),
                               (Point[RELOCD_OPENING_COUNT]){});
}

static double weigh_recent(const UpdateContext *update, const Scorer *scorer,
                           const Component *component) {
    return window_weigh_score(&update->state->window, score_recent(scorer, component));
}

static double weigh_view(const UpdateContext *update, const Scorer *scorer, Pose pose) {
    return window_weigh_score(
        &update->state->window,
        evidence_score_pose(&scorer->view, pose, (Point[RELOCD_OPENING_COUNT]){}));
}

static double get_log_prior(const UpdateContext *update, Pose pose) {
    const BeliefState *state = update->state;
    const Pose start = pose_compose(pose, window_get_inverse_pose(&state->window));
    double log_prior =
        region_contains(&state->recovery.start_region, start) ? 0 : OUTSIDE_REGION_LOG_ODDS;
    if (update->map->grid_layer) {
        const DistanceField *field = &update->map->grid_layer->distance_field;
        const Pose local = distance_field_to_local(field, pose);
        if (distance_field_get_cell(field, (Point){local.x, local.y}) != RELOCD_CELL_FREE)
            log_prior += OUTSIDE_FREE_SPACE_LOG_ODDS;
    }
    return log_prior;
}

// Log weights are up to a constant.
typedef struct {
    Component component;
    PatchScore recent_score;
    double recent_log_weight, view_log_weight;
} ScoredComponent;

typedef struct {
    ScoredComponent *items;
    size_t count;
    const ScoredComponent *best; // by `recent_log_weight`
    double log_total_weight;     // of those
    double listed_fraction;      // of the search's probability on the map
} ScoredComponents;

static void score_candidates(UpdateContext *update, const Scorer *scorer,
                             const LocalizationResult *result, ScoredComponents *candidates) {
    Window *window = &update->state->window;
    PatchScore best_score = {.miss_count = INFINITY};
    double listed_probability = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        ScoredComponent *candidate = &candidates->items[i];
        const Gaussian gaussian = make_mode_gaussian(&result->hypotheses[i]);
        candidate->component = component_create(&update->state->config.motion, &gaussian);
        candidate->recent_score = score_recent(scorer, &candidate->component);
        if (candidate->recent_score.miss_count < best_score.miss_count)
            best_score = candidate->recent_score;
        listed_probability += result->hypotheses[i].probability;
    }
    candidates->listed_fraction =
        clamp(listed_probability / max_double(1 - result->off_map_probability, 1e-9),
              1 - MAX_UNLISTED_PROBABILITY, 1);
    // If the components may all be wrong, their misses say nothing of the map.
    if (window->patch_count == update->view->count ||
        update->state->recovery.unlisted_probability > 0.5) {
        window->hit_count = window->miss_count = 0;
        window_count_misses(window, best_score);
    }
    candidates->best = candidates->items;
    candidates->log_total_weight = -INFINITY;
    for (size_t i = 0; i < candidates->count; i++) {
        ScoredComponent *candidate = &candidates->items[i];
        const Pose pose = candidate->component.pose;
        candidate->recent_log_weight =
            window_weigh_score(window, candidate->recent_score) + get_log_prior(update, pose);
        candidate->view_log_weight = weigh_view(update, scorer, pose);
        if (candidate->recent_log_weight > candidates->best->recent_log_weight)
            candidates->best = candidate;
        candidates->log_total_weight =
            log_add(candidates->log_total_weight, candidate->recent_log_weight);
    }
}

void limit_prior_odds(UpdateContext *update, double log_twin_count) {
    relocd_recovery_state *recovery = &update->state->recovery;
    const double limit =
        (recovery->was_kidnapped ? SCAN_BREAK_LOG_ODDS : GIVEN_POSE_LOG_ODDS) + log_twin_count;
    for (size_t i = 0; recovery->is_prior_unchecked && i < update->mixture.count; i++) {
        double *log_odds = &update->mixture.entries[i].component.log_prior_odds;
        *log_odds = min_double(*log_odds, limit);
    }
    recovery->is_prior_unchecked = recovery->was_kidnapped = false;
}

// What converts a candidate's log weights to those of the mixture.
typedef struct {
    double recent, view;
} LogOffsets;

// The window is rigid, so a pose scores worse on it than it did patch by patch if it has slid along
// a corridor, or if the map is bent. Two rules keep that from biasing a candidate: the likely
// component with the smallest loss sets the scale, and only the present view can give a lead.
static LogOffsets compute_offsets(const UpdateContext *update, const Scorer *scorer,
                                  const ScoredComponents *candidates, double log_evidence,
                                  bool is_tracked) {
    const Mixture *mixture = &update->mixture;
    if (mixture->count == 0)
        return (LogOffsets){0, -INFINITY};
    const Component *leader = &mixture->entries->component;
    double recent = INFINITY;
    for (size_t i = 0; i < mixture->count; i++) {
        const Component *component = &mixture->entries[i].component;
        if (component->log_weight >= leader->log_weight - REFERENCE_MARGIN_NATS)
            recent = min_double(recent, component->log_weight - component->log_prior_odds -
                                            weigh_recent(update, scorer, component));
    }
    const double view = leader->log_weight - weigh_view(update, scorer, leader->pose);
    const double log_credibility =
        clamp(log_evidence - MIN_CREDIBLE_EVIDENCE_NATS, -leader->log_prior_odds, 0);
    const bool is_track_retained = is_tracked &&
                                   leader->id == update->state->diagnostics.localized_id &&
                                   mixture->entries->fit.log_evidence > MIN_RETAINED_EVIDENCE_NATS;
    const double max_log_weight =
        is_track_retained ? leader->log_weight + MAX_NEW_COMPONENT_LOG_ODDS
                          : max_double(leader->log_weight,
                                       view + log_credibility + candidates->best->view_log_weight);
    return (LogOffsets){
        min_double(recent + log_credibility, max_log_weight - candidates->best->recent_log_weight),
        view + log_credibility + KIDNAP_LOG_ODDS};
}

static Status merge_candidate(UpdateContext *update, const ScoredComponent *candidate,
                              LogOffsets offsets) {
    const double kidnapped_log_weight = offsets.view + candidate->view_log_weight;
    MixtureEntry *same = mixture_find_near(&update->mixture, candidate->component.pose);
    if (same) {
        same->component.log_weight = max_double(same->component.log_weight, kidnapped_log_weight);
        return RELOCD_OK;
    }
    MixtureEntry entry = make_mixture_entry(&candidate->component);
    entry.component.log_weight =
        max_double(offsets.recent + candidate->recent_log_weight, kidnapped_log_weight);
    return mixture_append(update->context, &update->mixture, &entry);
}

Status add_candidates(UpdateContext *update, const Scorer *scorer,
                      const LocalizationResult *result) {
    ScoredComponents candidates = {
        .items =
            context_allocate(update->context, result->hypothesis_count, sizeof(ScoredComponent)),
        .count = result->hypothesis_count};
    if (!candidates.items)
        return RELOCD_OUT_OF_MEMORY;
    Mixture *mixture = &update->mixture;
    relocd_recovery_state *recovery = &update->state->recovery;
    score_candidates(update, scorer, result, &candidates);
    const bool is_tracked = !recovery->is_prior_unchecked || recovery->was_kidnapped;
    const double log_twin_count = candidates.log_total_weight - candidates.best->recent_log_weight -
                                  log(candidates.listed_fraction);
    limit_prior_odds(update, log_twin_count);
    const LogOffsets offsets =
        compute_offsets(update, scorer, &candidates, result->log_evidence, is_tracked);
    Status status = RELOCD_OK;
    for (size_t i = 0; i < candidates.count && status == RELOCD_OK; i++)
        status = merge_candidate(update, &candidates.items[i], offsets);
    memory_free(candidates.items);

    // The poses that the search did not list are taken to be like those that it did.
    const double unlisted_odds =
        (1 / candidates.listed_fraction - 1) *
        exp(offsets.recent + candidates.log_total_weight - mixture_sum_weights(mixture));
    recovery->unlisted_probability =
        min_double(1 - 1 / (1 + unlisted_odds), MAX_UNLISTED_PROBABILITY);
    mixture_normalize(mixture);
    return status;
}

// Returns the log odds of the leader's proposal against the leader.
static double weigh_alternative(const UpdateContext *update, const Scorer *scorer) {
    const MixtureEntry *parent = update->mixture.entries;
    const MixtureEntry *proposal = update->proposals.entries;
    const double by_window = SLIP_LOG_ODDS + weigh_recent(update, scorer, &proposal->component) -
                             weigh_recent(update, scorer, &parent->component);
    const double by_scan =
        update->alternative.log_odds + proposal->fit.log_evidence - parent->fit.log_evidence;
    return max_double(by_window, min_double(by_scan, update->alternative.max_log_odds));
}

Status add_proposals(UpdateContext *update) {
    Mixture *mixture = &update->mixture;
    if (update->proposals.count == 0)
        return RELOCD_OK;
    Scorer scorer;
    Status status = scorer_init(&scorer, update);
    // All proposals have the same odds, so that the noise of their fits does not separate twins.
    const double log_odds = status == RELOCD_OK ? weigh_alternative(update, &scorer) : 0;
    scorer_free(&scorer);
    for (size_t i = 0; i < update->proposals.count; i++) {
        MixtureEntry *proposal = &update->proposals.entries[i];
        proposal->component.log_weight = mixture->entries[i].component.log_weight + log_odds;
        proposal->component.id = 0;
        proposal->source = (Particles){};
    }
    for (size_t i = 0; i < update->proposals.count && status == RELOCD_OK; i++) {
        const MixtureEntry *proposal = &update->proposals.entries[i];
        MixtureEntry *same = mixture_find_near(mixture, proposal->component.pose);
        if (!same)
            status = mixture_append(update->context, mixture, proposal);
        else if (same != &mixture->entries[i])
            same->component.log_weight =
                max_double(same->component.log_weight, proposal->component.log_weight);
    }
    return status;
}
