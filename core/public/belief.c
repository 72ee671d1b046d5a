// Entry points for tracking.
#include "core/filter/belief.h"
#include "core/public/entry.h"

// Moves `belief`, which an operation made with `status`, into a new handle. An operation that
// failed or was cancelled leaves no particles, and gets no handle.
static Status make_handle(const Context *context, Status status, Belief *belief, Belief **handle) {
    const bool has_result = status == RELOCD_OK && belief->particles.count > 0;
    *handle = has_result ? context_allocate(context, 1, sizeof **handle) : nullptr;
    if (*handle) {
        **handle = *belief;
        return RELOCD_OK;
    }
    belief_free(belief);
    return has_result ? RELOCD_OUT_OF_MEMORY : status;
}

Status relocd_belief_create(const Context *context, const Map *map, const BeliefConfig *config,
                            const BeliefStart *start, Belief **belief, BeliefReport *report) {
    *belief = nullptr;
    *report = (BeliefReport){};
    if (!map || relocd_validate_context(context) || relocd_validate_belief_config(config) ||
        relocd_validate_belief_start(start))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    Belief created;
    const Status status = belief_create(config, map, start, &resolved, &created, report);
    return make_handle(&resolved, status, &created, belief);
}

void relocd_belief_destroy(Belief *belief) {
    if (belief)
        particles_free(&belief->particles);
    memory_free(belief);
}

Status relocd_belief_update(const Context *context, const Belief *belief, const Map *map,
                            const BeliefUpdate *update, Belief **next, BeliefReport *report) {
    *next = nullptr;
    *report = (BeliefReport){};
    if (!belief || !map || relocd_validate_context(context) || relocd_validate_update(update))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    Belief created;
    const Status status = belief_update(belief, map, update, &resolved, &created, report);
    return make_handle(&resolved, status, &created, next);
}

Status relocd_belief_change_map(const Context *context, const Belief *belief, const Map *map,
                                bool is_revision, Belief **next) {
    *next = nullptr;
    if (!belief || !map || relocd_validate_context(context))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    Belief created;
    const Status status = belief_change_map(&resolved, belief, map, is_revision, &created);
    return make_handle(&resolved, status, &created, next);
}

Status relocd_belief_resample(const Context *context, const Belief *belief, size_t particle_count,
                              const uint64_t *seed, Belief **next) {
    *next = nullptr;
    if (!belief || particle_count == 0 || particle_count > MAX_PARTICLE_COUNT ||
        relocd_validate_context(context))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    Belief source = *belief;
    if (seed)
        relocd_belief_state_set_seed(&source.state, *seed);
    Belief created;
    const Status status = belief_resample(&resolved, &source, particle_count, &created);
    return make_handle(&resolved, status, &created, next);
}

Status relocd_belief_transform(const Context *context, const Belief *belief, Pose transform,
                               Belief **next) {
    *next = nullptr;
    if (!belief || !is_pose_valid(transform) || relocd_validate_context(context))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    Belief created;
    const Status status = belief_transform(&resolved, belief, transform, &created);
    return make_handle(&resolved, status, &created, next);
}

static bool has_particle_count(const BeliefState *state, size_t count) {
    size_t total_count = 0;
    for (size_t i = 0; i < state->component_count; i++)
        total_count += state->components[i].particle_count;
    return state->component_count == 0 || total_count == count;
}

Status relocd_belief_restore(const Context *context, const relocd_belief_state *state,
                             relocd_particles particles, bool recompute_summary, Belief **belief) {
    *belief = nullptr;
    if (relocd_validate_context(context) || relocd_validate_belief_state(state) ||
        relocd_validate_particles(&particles) || !has_particle_count(state, particles.count))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    Belief created = {.state = *state};
    Status status = particles_from_log_weights(&resolved, &created.particles, particles.poses,
                                               particles.log_weights, particles.count);
    if (status == RELOCD_OK && recompute_summary)
        status = belief_summarize(&resolved, &created);
    return make_handle(&resolved, status, &created, belief);
}

void relocd_belief_state_set_seed(relocd_belief_state *state, uint64_t seed) {
    state->random_state = random_seeded(seed).state;
}

const relocd_belief_state *relocd_belief_get_state(const Belief *belief) {
    return &belief->state;
}

const BeliefSummary *relocd_belief_get_summary(const Belief *belief) {
    return &belief->state.summary;
}

relocd_particles relocd_belief_get_particles(const Belief *belief) {
    const Particles *particles = &belief->particles;
    return (relocd_particles){particles->poses, particles->log_weights, particles->count};
}

double relocd_belief_compute_log_total_weight(const Belief *belief) {
    return particles_log_total(&belief->particles);
}

Status relocd_belief_sample(const Context *context, const Belief *belief, uint64_t seed,
                            size_t sample_count, Pose *samples) {
    if (!belief || (sample_count > 0 && !samples) || relocd_validate_context(context))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    Random random = random_seeded(seed);
    return resample_draws(&resolved, &belief->particles, &random, samples, sample_count);
}

double relocd_belief_compute_probability_in(const Belief *belief, const Region *region) {
    return particles_probability_in(&belief->particles, region);
}

double relocd_belief_compute_probability_near(const Belief *belief, Pose pose,
                                              Tolerance tolerance) {
    return particles_probability_near(&belief->particles, pose, tolerance);
}

bool relocd_belief_has_particle(const Belief *belief, Pose pose) {
    return particles_hold(&belief->particles, pose);
}
