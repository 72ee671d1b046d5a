#include "core/filter/particle_steps.h"

#include "core/base/moments.h"
#include "core/filter/importance.h"
#include "core/filter/rejection.h"
#include "core/filter/weights.h"

#include <string.h>

constexpr double MIN_EFFECTIVE_SIZE = 10; // whose moments are fitted
// Log-likelihoods are kept finite, so that some weight remains.
constexpr double MIN_LOG_LIKELIHOOD = -1e9;
// The model's peak is far above any real pose, and would reject nearly all proposals. The bound is
// this far above the best log-likelihood seen, and the draw restarts if a proposal exceeds it.
constexpr double BOUND_MARGIN_NATS = 0.5;
// Rejection is not tried if the best proposal is this much less likely than being off the map.
constexpr double MAX_OFF_MAP_DEFICIT_NATS = 10;

typedef struct {
    UpdateContext *update;
    Gaussian source, target;      // of an affine map
    double log_upper_bound, peak; // of the log-likelihoods, for rejection
} StepState;

// The action is the step, or nullptr.
static void propose_by_motion(void *user_data, const Transition *transition, Random *random,
                              Pose *next) {
    const StepState *state = user_data;
    if (transition->action)
        KERNEL_CALL(state->update->context->isa, motion_move, transition->action,
                    transition->previous, next, transition->count, random);
    else
        memcpy(next, transition->previous, transition->count * sizeof *next);
}

static void propose_by_affine_map(void *user_data, const Transition *transition, Random *,
                                  Pose *next) {
    const StepState *state = user_data;
    const Pose mean = state->target.mean;
    for (size_t i = 0; i < transition->count; i++) {
        const Pose offset =
            gaussian_step(&state->target, gaussian_whiten(&state->source, transition->previous[i]));
        next[i] =
            (Pose){mean.x + offset.x, mean.y + offset.y, angle_wrap(mean.theta + offset.theta)};
    }
}

static void keep_weights(void *, const Transition *transition, const Pose *, double *log_factors) {
    memset(log_factors, 0, transition->count * sizeof *log_factors);
}

static void weigh_by_likelihood(void *user_data, const Transition *transition, const Pose *next,
                                double *log_factors) {
    Likelihood *likelihood = ((const StepState *)user_data)->update->likelihood;
    relocd_likelihood_evaluate(likelihood, next, transition->count, log_factors);
    for (size_t i = 0; i < transition->count; i++)
        log_factors[i] = max_double(log_factors[i] - likelihood_get_traits(likelihood)->log_off_map,
                                    MIN_LOG_LIKELIHOOD);
}

// The action is the prediction. The ray penalty is omitted: it hardly varies within a mode.
static void weigh_against_proposal(void *user_data, const Transition *transition, const Pose *next,
                                   double *log_factors) {
    const StepState *state = user_data;
    likelihood_evaluate_without_penalty(state->update->likelihood, next, transition->count,
                                        log_factors);
    for (size_t i = 0; i < transition->count; i++)
        log_factors[i] = max_double(
            log_factors[i] + (squared_norm(gaussian_whiten(&state->target, next[i])) -
                              squared_norm(gaussian_whiten(transition->action, next[i]))) /
                                 2,
            MIN_LOG_LIKELIHOOD);
}

static Status run_importance_update(const ImportanceConfig *config, const Particles *particles,
                                    const void *action, Particles *next, double *log_evidence) {
    UpdateContext *update = ((const StepState *)config->user_data)->update;
    ImportanceReport report;
    const Status status = importance_update(config, particles, action, &update->random,
                                            update->context, next, &report);
    update->report.complete &= report.complete;
    if (log_evidence)
        *log_evidence = report.log_evidence;
    return status;
}

Status move_particles(UpdateContext *update, const Particles *particles, const Gaussian *step,
                      Particles *next) {
    const ImportanceConfig config = {.propose = propose_by_motion,
                                     .weigh = keep_weights,
                                     .user_data = &(StepState){.update = update}};
    return run_importance_update(&config, particles, step, next, nullptr);
}

Status weigh_particles(UpdateContext *update, const Particles *particles, Particles *next,
                       double *log_evidence) {
    const ImportanceConfig config = {.propose = propose_by_motion,
                                     .weigh = weigh_by_likelihood,
                                     .user_data = &(StepState){.update = update}};
    return run_importance_update(&config, particles, nullptr, next, log_evidence);
}

// `weights` has space for those of the particles. Returns false if they are too few or degenerate.
static bool fit_gaussian(const Particles *particles, Pose origin, double *weights,
                         Gaussian *gaussian) {
    if (weights_from_logs(particles->log_weights, particles->count, weights).effective_sample_size <
        MIN_EFFECTIVE_SIZE)
        return false;
    PoseMean mean = {.origin = origin};
    Covariance covariance = {};
    for (size_t i = 0; i < particles->count; i++) {
        const Pose offset = pose_offset(origin, particles->poses[i]);
        pose_mean_add(&mean, weights[i], offset);
        covariance_add(&covariance, weights[i], offset);
    }
    const Pose centre = pose_mean(&mean);
    covariance_add(&covariance, -1, pose_offset(origin, centre));
    return gaussian_init(gaussian, centre, &covariance) &&
           min_double(min_double(gaussian->root[0][0], gaussian->root[1][1]),
                      gaussian->root[2][2]) > 1e-6;
}

Status transport_particles(UpdateContext *update, const Particles *particles,
                           const Gaussian *target, const Gaussian *prediction, Particles *next) {
    *next = (Particles){};
    double *weights = context_allocate(update->context, particles->count, sizeof *weights);
    if (!weights)
        return RELOCD_OUT_OF_MEMORY;
    StepState state = {.update = update, .target = *target};
    const bool is_fitted = fit_gaussian(particles, target->mean, weights, &state.source);
    memory_free(weights);
    Particles draws = {};
    Status status = RELOCD_OK;
    if (!is_fitted) {
        state.source = *target;
        status = particles_from_gaussian(update->context, &draws, target, particles->count,
                                         &update->random);
    }
    const ImportanceConfig config = {.propose = propose_by_affine_map,
                                     .weigh = prediction ? weigh_against_proposal : keep_weights,
                                     .user_data = &state};
    if (status == RELOCD_OK)
        status = run_importance_update(&config, is_fitted ? particles : &draws, prediction, next,
                                       nullptr);
    particles_free(&draws);
    return status;
}

// Tests the log-likelihood without the penalty first, so that few proposals need the penalty.
static double compute_acceptance(StepState *state, Pose pose, double upper_bound) {
    const double passing = exp(clamp(upper_bound - state->log_upper_bound, MIN_LOG_LIKELIHOOD, 0));
    if (random_unit(&state->update->random) >= passing)
        return 0;
    const double log_likelihood =
        upper_bound - likelihood_compute_penalty(state->update->likelihood, pose);
    state->peak = max_double(state->peak, log_likelihood);
    return exp(clamp(log_likelihood - state->log_upper_bound, MIN_LOG_LIKELIHOOD, 0)) / passing;
}

static void accept_by_likelihood(void *user_data, const Transition *transition, const Pose *next,
                                 double *probabilities) {
    StepState *state = user_data;
    likelihood_evaluate_without_penalty(state->update->likelihood, next, transition->count,
                                        probabilities);
    // A draw whose bound was exceeded is discarded, and ends soonest by accepting everything.
    for (size_t i = 0; i < transition->count; i++)
        probabilities[i] = state->peak > state->log_upper_bound
                               ? 1
                               : compute_acceptance(state, next[i], probabilities[i]);
}

// Writes the highest log-likelihood of one proposal from each particle.
static Status find_peak(UpdateContext *update, const Particles *particles, const Gaussian *step,
                        double *peak) {
    Particles moved;
    const Status status = move_particles(update, particles, step, &moved);
    relocd_likelihood_evaluate(update->likelihood, moved.poses, moved.count, moved.log_weights);
    *peak = -INFINITY;
    for (size_t i = 0; i < moved.count; i++)
        *peak = max_double(*peak, moved.log_weights[i]);
    particles_free(&moved);
    return status;
}

Status reject_particles(UpdateContext *update, const Particles *particles, const Gaussian *step,
                        size_t count, Particles *next) {
    *next = (Particles){};
    StepState state = {.update = update};
    Status status = find_peak(update, particles, step, &state.peak);
    if (!update_can_continue(update, status))
        return status;
    RejectionReport report = {.attempt_count = particles->count};
    const RejectionConfig config = {propose_by_motion, accept_by_likelihood, &state, count};
    if (state.peak <
        likelihood_get_traits(update->likelihood)->log_off_map - MAX_OFF_MAP_DEFICIT_NATS)
        status = RELOCD_IMPOSSIBLE;
    for (state.log_upper_bound = -INFINITY;
         update_can_continue(update, status) && state.peak > state.log_upper_bound;) {
        state.log_upper_bound = state.peak + BOUND_MARGIN_NATS;
        particles_free(next);
        status = rejection_update(&config, particles, step, &update->random, update->context, next,
                                  &report);
        update->report.complete &= report.complete;
    }
    update->report.attempt_count += report.attempt_count;
    update->report.acceptance_count += report.acceptance_count;
    return status;
}
