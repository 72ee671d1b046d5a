#include "core/filter/tracking.h"

#include "core/filter/alerts.h"
#include "core/filter/fit_monitor.h"
#include "core/filter/odometry_checks.h"
#include "core/filter/reference_scan.h"
#include "core/filter/search.h"

constexpr size_t LEADER_MEASUREMENT_COUNT = 128;
constexpr size_t ALTERNATIVE_MEASUREMENT_COUNT = DEFAULT_ENDPOINT_COUNT;
// A poor match has its full gain after this much motion, divided by e for each so many nats that it
// falls short.
constexpr double POOR_MATCH_METRES = 1;
constexpr double POOR_MATCH_NATS = 10;

// Faults of odometry are tried if the correction is this many standard deviations, or if the
// evidence is this far below what is usual.
constexpr double MAX_CORRECTION_SIGMAS = 3;
constexpr double MAX_SHORTFALL_NATS = 5;
// The scans confirm a fault if this many more of the reference's points agree under it.
constexpr double MIN_AGREEMENT_GAIN = 3;

// A prediction this wide may contain several modes, if a perception shrinks its volume this much.
constexpr double WIDE_SIGMA_METRES = 0.6;
constexpr double WIDE_SIGMA_RADIANS = 0.25;
constexpr double MIN_INFORMATION_GAIN_NATS = 3;
constexpr double REGION_SIGMAS = 3.5;
constexpr size_t MAX_SPLIT_COUNT = 16;

static void predict_entry(const UpdateContext *update, MixtureEntry *entry, const Gaussian *step) {
    if (step) {
        entry->step = component_calibrate_step(&entry->component, *step);
        // Odometry that has been less noisy than configured also keeps its scale for longer.
        MotionConfig observed = update->state->config.motion;
        observed.xy_per_metre *= sqrt(update->state->diagnostics.noise_ratio);
        component_predict(&entry->component, &observed, step);
    }
    entry->predicted = entry->component;
}

void predict_components(UpdateContext *update) {
    for (size_t i = 0; i < update->mixture.count; i++)
        predict_entry(update, &update->mixture.entries[i], update_get_step(update));
}

// A poor match may be with the wrong walls, and stays so for many perceptions. So it corrects the
// pose only in proportion to the motion, and not at all if the robot is lost.
static double get_correction_gain(const UpdateContext *update, const PoseFit *fit) {
    const double evidence = compute_on_map_evidence(update, fit->log_evidence);
    if (evidence > 0)
        return 1;
    const Pose motion = update_get_pending_motion(update);
    return is_lost(update->state) ? 0
                                  : min_double(measure_travel(motion) / POOR_MATCH_METRES, 1) *
                                        exp(evidence / POOR_MATCH_NATS);
}

static void correct_entry(const UpdateContext *update, MixtureEntry *entry, Pose seed,
                          size_t measurement_count) {
    const Gaussian prior = component_get_gaussian(&entry->predicted);
    entry->component = entry->predicted;
    entry->fit =
        fit_pose(update->likelihood, update->wall_direction, &prior, seed, measurement_count);
    const double gain = get_correction_gain(update, &entry->fit);
    entry->is_corrected = gain == 1;
    component_condition(&entry->component, &entry->fit.posterior, entry->fit.unobserved, gain);
}

typedef struct {
    const Gaussian *step; // or nullptr
    SeedConfig seeds;
    size_t measurement_count;
} TrackingConfig;

static MixtureEntry track_entry(const UpdateContext *update, MixtureEntry entry,
                                TrackingConfig config) {
    predict_entry(update, &entry, config.step);
    const Gaussian prior = component_get_gaussian(&entry.predicted);
    correct_entry(update, &entry,
                  find_best_seed(update->context, update->likelihood, &prior, config.seeds),
                  config.measurement_count);
    return entry;
}

typedef enum { FAULT_ROTATION, FAULT_SLIP, FAULT_REVERSAL, FAULT_JUMP, FAULT_COUNT } OdometryFault;

typedef struct {
    OdometryFault type;
    Gaussian step;
    MixtureEntry entry;
} FaultHypothesis;

// Seeds near the prediction would only lead back to its mode, so a slip omits them.
static const SeedConfig FAULT_SEEDS[FAULT_COUNT] = {
    [FAULT_ROTATION] = {.count = BATCH_SIZE},
    [FAULT_SLIP] = {.count = MAX_SEED_COUNT, .min_distance = 0.25},
    [FAULT_REVERSAL] = {.count = BATCH_SIZE},
    [FAULT_JUMP] = {.count = MAX_SEED_COUNT}};

// Returns false if `type` cannot apply. A fault may date from any update since the last perception.
static bool make_fault_step(const UpdateContext *update, OdometryFault type, Gaussian *step) {
    const MotionConfig *motion = &update->state->config.motion;
    const relocd_diagnostics_state *diagnostics = &update->state->diagnostics;
    const Pose total = update_get_pending_motion(update);
    if (type == FAULT_REVERSAL) {
        *step = motion_step(motion, total);
        step->mean =
            pose_between(diagnostics->pending_motion, (Pose){-total.x, -total.y, total.theta});
        return total.x != 0 || total.y != 0;
    }
    *step = motion_slip(motion, type == FAULT_JUMP ? diagnostics->last_delta : update->step.mean);
    if (type == FAULT_ROTATION) {
        const double heading_sigma = step->root[2][2];
        *step = update->step;
        step->root[2][2] = hypot(step->root[2][2], heading_sigma);
    }
    return type != FAULT_JUMP || is_jump_possible(update->state, update->step.mean);
}

static bool is_fault_suspected(const UpdateContext *update, const PoseFit *fit) {
    return gaussian_distance(&fit->prior, fit->posterior.mean) > MAX_CORRECTION_SIGMAS ||
           fit->log_evidence < get_expected_evidence(update) - MAX_SHORTFALL_NATS;
}

static FaultHypothesis find_best_fault(const UpdateContext *update, const MixtureEntry *previous) {
    FaultHypothesis best = {.entry.fit.log_evidence = -INFINITY};
    for (OdometryFault type = 0; type < FAULT_COUNT; type++) {
        FaultHypothesis fault = {.type = type};
        if (!make_fault_step(update, type, &fault.step))
            continue;
        fault.entry = track_entry(update, *previous,
                                  (TrackingConfig){.step = &fault.step,
                                                   .seeds = FAULT_SEEDS[type],
                                                   .measurement_count = LEADER_MEASUREMENT_COUNT});
        if (fault.entry.fit.log_evidence > best.entry.fit.log_evidence)
            best = fault;
    }
    return best;
}

static double count_agreements(const UpdateContext *update, const MixtureEntry *entry) {
    const ReferenceScan *reference = &update->state->diagnostics.reference;
    const Pose motion = pose_between(entry->previous_pose, entry->component.pose);
    return reference_scan_compare(reference, update->perception,
                                  pose_compose(reference->tracked_motion, motion))
        .agreement_count;
}

// A fault that is small, or that the scans confirm, replaces the step. Any other may be an error in
// the map, so it is only proposed as another component.
static Status check_for_fault(UpdateContext *update, const MixtureEntry *previous,
                              MixtureEntry *leader) {
    const FaultHypothesis fault = find_best_fault(update, previous);
    const double log_odds =
        ODOMETRY_FAULT_LOG_ODDS + fault.entry.fit.log_evidence - leader->fit.log_evidence;
    if (log_odds < 0 || compute_on_map_evidence(update, fault.entry.fit.log_evidence) < 0)
        return RELOCD_OK;
    if (is_within_tolerance(get_default_thresholds().tolerance, fault.entry.component.pose,
                            leader->component.pose) ||
        count_agreements(update, &fault.entry) >
            count_agreements(update, leader) + MIN_AGREEMENT_GAIN) {
        if (fault.type == FAULT_JUMP)
            raise_event_alert(update->state, RELOCD_ALERT_ODOMETRY_JUMP);
        *leader = fault.entry;
        update->step = fault.step;
        update->has_moved = true;
        return RELOCD_OK;
    }
    update->alternative = (typeof(update->alternative)){.is_set = true,
                                                        .step = fault.step,
                                                        .log_odds = ODOMETRY_FAULT_LOG_ODDS,
                                                        .max_log_odds = MAX_NEW_COMPONENT_LOG_ODDS};
    return mixture_append(update->context, &update->proposals, &fault.entry);
}

static bool may_have_several_modes(const UpdateContext *update, const MixtureEntry *entry) {
    const Covariance prior = component_get_covariance(&entry->predicted);
    const Gaussian posterior = component_get_gaussian(&entry->component);
    const bool is_wide = prior.at[0][0] + prior.at[1][1] > square(WIDE_SIGMA_METRES) ||
                         prior.at[2][2] > square(WIDE_SIGMA_RADIANS);
    return is_wide && update->method == RELOCD_UPDATE_IMPORTANCE && !is_lost(update->state) &&
           (gaussian_log_peak(&posterior) - gaussian_log_peak(&entry->fit.prior) >
                MIN_INFORMATION_GAIN_NATS ||
            compute_on_map_evidence(update, entry->fit.log_evidence) < 0);
}

static Region make_bounding_region(const Component *component) {
    const Pose pose = component->pose;
    Region region = relocd_get_unbounded_region();
    region.x = interval_expand((Interval){pose.x, pose.x},
                               REGION_SIGMAS * sqrt(fabs(component->covariance[0][0])) + 0.1);
    region.y = interval_expand((Interval){pose.y, pose.y},
                               REGION_SIGMAS * sqrt(fabs(component->covariance[1][1])) + 0.1);
    region.theta = interval_expand(
        (Interval){pose.theta, pose.theta},
        min_double(REGION_SIGMAS * sqrt(fabs(component->covariance[2][2])) + 0.05, PI));
    return region;
}

// Writes the modes of `leader`, which share its weight by their evidence. The first keeps its id.
static Status split_entry(UpdateContext *update, const MixtureEntry *leader, Mixture *modes) {
    LocalizationResult result;
    const SearchRequest request = {.region = make_bounding_region(&leader->predicted),
                                   .max_count = MAX_SPLIT_COUNT,
                                   .min_log_evidence = -INFINITY,
                                   .is_optional = true};
    Status status = run_search(update, &request, &result);
    status = status == RELOCD_TOO_LARGE ? RELOCD_OK : status;
    for (size_t i = 0; i <= result.hypothesis_count && status == RELOCD_OK; i++) {
        MixtureEntry mode = *leader;
        if (i < result.hypothesis_count)
            correct_entry(update, &mode, result.hypotheses[i].pose, LEADER_MEASUREMENT_COUNT);
        mode.component.log_weight = mode.fit.log_evidence;
        mode.component.id = 0;
        mode.source = (Particles){};
        if (!mixture_find_near(modes, mode.component.pose))
            status = mixture_append(update->context, modes, &mode);
    }
    relocd_localization_result_free(&result);
    if (status != RELOCD_OK)
        return status;
    mixture_normalize(modes);
    for (size_t i = 0; i < modes->count; i++)
        modes->entries[i].component.log_weight += leader->component.log_weight;
    modes->entries[0].component.id = leader->component.id;
    return RELOCD_OK;
}

static TrackingConfig make_leader_config(const Gaussian *step) {
    return (TrackingConfig){
        .step = step, .seeds.count = BATCH_SIZE, .measurement_count = LEADER_MEASUREMENT_COUNT};
}

// Twins need the same correction, so that of `leader` seeds the others.
static TrackingConfig make_twin_config(const MixtureEntry *leader, const Gaussian *step) {
    return (TrackingConfig){.step = step,
                            .seeds.correction =
                                pose_between(leader->predicted.pose, leader->component.pose),
                            .seeds.count = BATCH_SIZE,
                            .measurement_count = ALTERNATIVE_MEASUREMENT_COUNT};
}

// Completes the proposals. If only the leader had one, it would gain on its twins.
static Status track_alternative(UpdateContext *update) {
    const Mixture *mixture = &update->mixture;
    Mixture *proposals = &update->proposals;
    const Gaussian *step = &update->alternative.step;
    Status status = RELOCD_OK;
    for (size_t i = proposals->count; i < mixture->count && status == RELOCD_OK; i++) {
        const MixtureEntry entry = track_entry(update, mixture->entries[i],
                                               i == 0 ? make_leader_config(step)
                                                      : make_twin_config(proposals->entries, step));
        status = mixture_append(update->context, proposals, &entry);
    }
    return status;
}

Status correct_components(UpdateContext *update) {
    Mixture *mixture = &update->mixture;
    const size_t count = mixture->count;
    MixtureEntry leader =
        track_entry(update, mixture->entries[0], make_leader_config(update_get_step(update)));
    Status status = RELOCD_OK;
    if (!update->alternative.is_set && update_can_recover(update) &&
        is_fault_suspected(update, &leader.fit))
        status = check_for_fault(update, &mixture->entries[0], &leader);
    if (status == RELOCD_OK && update->alternative.is_set)
        status = track_alternative(update);
    Mixture modes = {};
    if (status == RELOCD_OK && may_have_several_modes(update, &leader))
        status = split_entry(update, &leader, &modes);
    mixture->entries[0] = status == RELOCD_OK && modes.count > 0 ? modes.entries[0] : leader;
    for (size_t i = 1; i < modes.count && status == RELOCD_OK; i++)
        status = mixture_append(update->context, mixture, &modes.entries[i]);
    mixture_free(&modes);

    const TrackingConfig config = make_twin_config(mixture->entries, update_get_step(update));
    for (size_t i = 1; i < count; i++)
        mixture->entries[i] = track_entry(update, mixture->entries[i], config);
    return status;
}
