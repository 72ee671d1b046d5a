// One update of a belief. docs/beliefs.md describes the stages.
#include "core/filter/alerts.h"
#include "core/filter/candidates.h"
#include "core/filter/component_particles.h"
#include "core/filter/fingerprint.h"
#include "core/filter/fit_monitor.h"
#include "core/filter/odometry_checks.h"
#include "core/filter/particle_set.h"
#include "core/filter/recovery.h"
#include "core/filter/scanner_checks.h"
#include "core/filter/summary.h"
#include "core/filter/tracking.h"

constexpr double MAX_COORDINATE_METRES = 1e9;

// Scores the components on the new patches, and returns the index of the likeliest.
static size_t score_components(UpdateContext *update, const Evidence *evidence,
                               PatchScore *scores) {
    size_t best = 0;
    double best_log_weight = -INFINITY;
    for (size_t i = 0; i < update->mixture.count; i++) {
        MixtureEntry *entry = &update->mixture.entries[i];
        scores[i] = evidence_score_pose(evidence, entry->component.pose, entry->component.openings);
        // A few features can be fitted by moving the pose, which has a cost.
        if (evidence->surfaces.count == 0)
            scores[i].log_likelihood +=
                update->novelty * (entry->fit.log_evidence - entry->fit.log_likelihood);
        const double log_weight =
            entry->component.log_weight + window_weigh_score(&update->state->window, scores[i]);
        best = log_weight > best_log_weight ? i : best;
        best_log_weight = max_double(log_weight, best_log_weight);
    }
    return best;
}

static Status weigh_components(UpdateContext *update, const Patches *added) {
    if (added->count == 0)
        return RELOCD_OK;
    Mixture *mixture = &update->mixture;
    Window *window = &update->state->window;
    PatchScore *scores = context_allocate_zeroed(update->context, mixture->count, sizeof *scores);
    if (!scores)
        return RELOCD_OUT_OF_MEMORY;
    const EvidenceConfig config = update_get_evidence_config(update);
    Evidence evidence;
    const Status status = evidence_init(&evidence, &config, added);
    if (status == RELOCD_OK) {
        const PatchScore best = scores[score_components(update, &evidence, scores)];
        window_count_misses(window, best);
        update->crossing_count = best.crossing_count;
    }
    for (size_t i = 0; i < mixture->count; i++)
        mixture->entries[i].component.log_weight += window_weigh_score(window, scores[i]);
    evidence_free(&evidence);
    memory_free(scores);
    return status;
}

// Returns the log evidence of the perception, averaged over the components.
static double average_evidence(const Mixture *mixture) {
    const double log_total = mixture_sum_weights(mixture);
    double sum = 0;
    for (size_t i = 0; i < mixture->count; i++)
        sum += exp(mixture->entries[i].component.log_weight - log_total) *
               mixture->entries[i].fit.log_evidence;
    return sum;
}

// A repeated perception repeats its errors, so it moves the poses but makes them no more certain.
static void restore_covariances(Mixture *mixture) {
    for (MixtureEntry *entry = mixture->entries; entry < mixture->entries + mixture->count;
         entry++) {
        const Component corrected = entry->component;
        entry->component = entry->predicted;
        entry->component.id = corrected.id;
        entry->component.log_weight = corrected.log_weight;
        entry->component.pose = corrected.pose;
        entry->is_corrected = false;
    }
}

static Pose get_tracked_motion(const UpdateContext *update) {
    const MixtureEntry *leader = update->mixture.entries;
    return pose_between(leader->previous_pose, leader->component.pose);
}

static Status apply_perception(UpdateContext *update) {
    BeliefState *state = update->state;
    Status status = correct_components(update);
    if (!update_can_continue(update, status))
        return status;
    const Pose motion = get_tracked_motion(update);
    const bool was_kidnapped =
        has_fit_collapsed(update, update->mixture.entries->fit.log_evidence) &&
        is_scan_discontinuous(update, motion);
    window_move(&state->window, motion);
    if (was_kidnapped) {
        const bool is_given = state->recovery.is_prior_unchecked && !state->recovery.was_kidnapped;
        restart_evidence(state, true);
        state->recovery.was_kidnapped = !is_given;
    }
    Patches added;
    update_observe_patches(update, &added);
    if (update_is_repeated(update))
        restore_covariances(&update->mixture);
    record_tracked_motion(update, motion, update->mixture.entries->component.pose);

    status = weigh_components(update, &added);
    const double log_evidence = average_evidence(&update->mixture);
    const bool was_lost = is_lost(state);
    monitor_fit(update, log_evidence);
    // Landmarks show no break in the sequence of perceptions, other than by ceasing to fit.
    if (is_lost(state) && !was_lost && update->perception->scan_count == 0) {
        restart_evidence(state, true);
        update_observe_patches(update, &added);
    }
    if (status == RELOCD_OK)
        status = add_proposals(update);
    mixture_normalize(&update->mixture);
    adjust_prior_odds(update, hypot(motion.x, motion.y));
    return status == RELOCD_OK ? search_if_due(update, log_evidence) : status;
}

static Status update_mixture(UpdateContext *update) {
    if (update->perception)
        return apply_perception(update);
    predict_components(update);
    const Pose motion = get_tracked_motion(update);
    window_move(&update->state->window, motion);
    record_tracked_motion(update, motion, update->mixture.entries->component.pose);
    return RELOCD_OK;
}

Status finish_update(UpdateContext *update, Belief *next, const Pose *expected_pose) {
    BeliefState *state = update->state;
    Status status = RELOCD_OK;
    if (update->mixture.count > 0) {
        const double removed = mixture_reduce(&update->mixture, state->diagnostics.localized_id);
        double *unlisted = &state->recovery.unlisted_probability;
        *unlisted = min_double(*unlisted + (1 - *unlisted) * removed, MAX_UNLISTED_PROBABILITY);
        status = update_component_particles(update, &next->particles);
        mixture_store(&update->mixture, state);
    }
    if (update_can_continue(update, status))
        status = summarize_belief(update->context, next, update->likelihood, expected_pose);
    if (update_can_continue(update, status))
        fingerprint_refresh(&state->fingerprint, update->map, state->summary.hypotheses[0].pose);
    if (is_plain_filter(&state->config))
        state->component_count = 0;
    state->random_state = update->random.state;
    return status;
}

// `usable` receives the measurements of `request` that are not faulty. `scans` has space for them.
static Status run_update(UpdateContext *update, const BeliefUpdate *request, Scan *scans,
                         Perception *usable, Belief *next) {
    BeliefState *state = update->state;
    if (request->perception)
        age_event_alerts(state);
    read_motion(update, request);
    const Pose pose = state->summary.hypotheses[0].pose;
    const Pose delta = update->step.mean;
    if (!(hypot(pose.x, pose.y) + hypot(delta.x, delta.y) <= MAX_COORDINATE_METRES &&
          fabs(delta.theta) <= MAX_COORDINATE_METRES))
        return RELOCD_TOO_LARGE;
    Status status =
        mixture_init(update->context, &update->mixture, state, update->previous_particles);
    if (status == RELOCD_OK && request->perception) {
        *usable = *request->perception;
        usable->scan_count = select_usable_scans(state, request->perception, scans);
        usable->scans = scans;
        status = update_set_perception(update, usable);
    }
    if (status != RELOCD_OK)
        return status;
    check_stall(update);
    if (update->perception && update->mixture.count == 0 && !is_plain_filter(&state->config))
        status = convert_clusters_to_components(update);
    if (status == RELOCD_OK)
        status = update->mixture.count > 0 ? update_mixture(update)
                                           : update_particle_set(update, &next->particles);
    state->diagnostics.pending_motion =
        update->perception ? (Pose){} : update_get_pending_motion(update);
    const Pose expected_pose = pose_compose(pose, update->step.mean);
    return update_can_continue(update, status) ? finish_update(update, next, &expected_pose)
                                               : status;
}

Status belief_update(const Belief *belief, const Map *map, const BeliefUpdate *request,
                     const Context *context, Belief *next, BeliefReport *report) {
    *next = (Belief){.state = belief->state};
    Patches view;
    Perception usable;
    UpdateContext update = {.context = context,
                            .map = map,
                            .state = &next->state,
                            .previous_particles = &belief->particles,
                            .method = request->method,
                            .view = &view,
                            .random = {belief->state.random_state},
                            .report = {.complete = !context_is_cancelled(context)}};
    Scan *scans = context_allocate(
        context, request->perception ? request->perception->scan_count : 0, sizeof *scans);
    Status status = scans ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
    if (update_can_continue(&update, status))
        status = run_update(&update, request, scans, &usable, next);
    *report = update.report;
    if (!update_can_continue(&update, status))
        belief_free(next);
    update_free(&update);
    memory_free(scans);
    return status;
}
