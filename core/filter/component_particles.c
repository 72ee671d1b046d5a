#include "core/filter/component_particles.h"

#include "core/filter/kld.h"
#include "core/filter/particle_steps.h"

// The set is resized if KLD sampling asks for this factor more or fewer particles.
constexpr double MAX_COUNT_RATIO = 1.5;
// The proposal's standard deviations, relative to the Laplace approximation's.
constexpr double PROPOSAL_SCALE = 1.2;
// A distribution with a less certain heading is curved, and no affine map gives it.
constexpr double MAX_AFFINE_SIGMA_RADIANS = 0.5;

static size_t choose_particle_count(const UpdateContext *update) {
    double bin_count = 0;
    double entropy = 0;
    for (size_t i = 0; i < update->mixture.count; i++) {
        const Component *component = &update->mixture.entries[i].component;
        const Gaussian gaussian = component_get_gaussian(component);
        const double probability = exp(component->log_weight);
        bin_count += probability * count_occupied_bins(&gaussian);
        entropy -= probability * component->log_weight;
    }
    const BeliefConfig *config = &update->state->config;
    return compute_kld_count(bin_count + expm1(entropy), config->min_particles,
                             config->max_particles);
}

// Rounds the cumulative weights, so that the counts sum to `total_count`.
static void allocate_particles(Mixture *mixture, size_t total_count) {
    double cumulative = 0;
    size_t allocated_count = 0;
    for (size_t i = 0; i < mixture->count; i++) {
        Component *component = &mixture->entries[i].component;
        cumulative += exp(component->log_weight);
        const size_t end =
            i + 1 == mixture->count
                ? total_count
                : min_size((size_t)round(cumulative * (double)total_count), total_count);
        component->particle_count = end - allocated_count;
        allocated_count = end;
    }
}

// Returns whether the previous particles no longer represent the components.
static bool has_membership_changed(const UpdateContext *update) {
    const size_t previous_count = update->previous_particles->count;
    size_t kept_count = 0;
    for (size_t i = 0; i < update->mixture.count; i++) {
        const MixtureEntry *entry = &update->mixture.entries[i];
        kept_count += entry->source.count;
        if (entry->source.count == 0 &&
            exp(entry->component.log_weight) * (double)previous_count > 1)
            return true;
    }
    return kept_count != previous_count || kept_count == 0;
}

static bool is_resampling_due(const UpdateContext *update, size_t needed_count) {
    const BeliefConfig *config = &update->state->config;
    const size_t count = update->previous_particles->count;
    const bool is_count_out_of_range = count < config->min_particles ||
                                       count > config->max_particles ||
                                       (double)needed_count > MAX_COUNT_RATIO * (double)count ||
                                       (double)count > MAX_COUNT_RATIO * (double)needed_count;
    return has_membership_changed(update) ||
           resampling_due(&config->resampling, update->previous_particles) ||
           (is_count_out_of_range && config->resampling.condition != RELOCD_RESAMPLE_NEVER &&
            (update->has_moved || update->perception));
}

static bool has_ancestors(const MixtureEntry *entry) {
    return log_weights_valid(entry->source.log_weights, entry->source.count);
}

// Draws the component's number of particles from its previous ones or, without any, from
// `gaussian`.
static Status draw_ancestors(UpdateContext *update, const MixtureEntry *entry,
                             const Gaussian *gaussian, Particles *ancestors) {
    const size_t count = entry->component.particle_count;
    return has_ancestors(entry)
               ? resample(update->context, &entry->source, update->state->config.resampling.scheme,
                          count, &update->random, ancestors)
               : particles_from_gaussian(update->context, ancestors, gaussian, count,
                                         &update->random);
}

// Moves `ancestors` by `step`, which may be nullptr, and then to the component's distribution.
static Status advance_by_importance(UpdateContext *update, const MixtureEntry *entry,
                                    const Particles *ancestors, const Gaussian *step,
                                    Particles *next) {
    const Gaussian gaussian = component_get_gaussian(&entry->component);
    const bool is_curved = entry->component.covariance[2][2] > square(MAX_AFFINE_SIGMA_RADIANS);
    if (!entry->is_corrected && (is_curved || !(update->has_moved || update->perception)))
        return move_particles(update, ancestors, step, next);
    Particles moved = {};
    Status status = step ? move_particles(update, ancestors, step, &moved) : RELOCD_OK;
    const Gaussian target = gaussian_scale(gaussian, entry->is_corrected ? PROPOSAL_SCALE : 1);
    if (update_can_continue(update, status))
        status = transport_particles(update, step ? &moved : ancestors, &target,
                                     entry->is_corrected ? &entry->fit.prior : nullptr, next);
    particles_free(&moved);
    return status;
}

static Status advance_particles(UpdateContext *update, const MixtureEntry *entry, bool resamples,
                                Particles *next) {
    *next = (Particles){};
    const bool rejects = update->method == RELOCD_UPDATE_REJECTION && update->perception;
    const Gaussian gaussian =
        component_get_gaussian(rejects ? &entry->predicted : &entry->component);
    const bool is_new = !has_ancestors(entry);
    const Gaussian *step = update->has_moved && !is_new ? &entry->step : nullptr;
    const bool draws = is_new || (resamples && !rejects);
    Particles drawn = {};
    Status status = draws ? draw_ancestors(update, entry, &gaussian, &drawn) : RELOCD_OK;
    const Particles *ancestors = draws ? &drawn : &entry->source;
    if (status == RELOCD_OK)
        status = rejects ? reject_particles(update, ancestors, step,
                                            entry->component.particle_count, next)
                         : advance_by_importance(update, entry, ancestors, step, next);
    particles_free(&drawn);
    return status;
}

Status update_component_particles(UpdateContext *update, Particles *next) {
    *next = (Particles){};
    Mixture *mixture = &update->mixture;
    const size_t needed_count = choose_particle_count(update);
    const bool rejects = update->method == RELOCD_UPDATE_REJECTION && update->perception;
    const bool resamples = rejects || is_resampling_due(update, needed_count);
    update->report.resampled = resamples && update->previous_particles->count > 0;
    for (size_t i = 0; i < mixture->count; i++)
        mixture->entries[i].component.particle_count = mixture->entries[i].source.count;
    if (resamples)
        allocate_particles(mixture, needed_count);
    Status status = RELOCD_OK;
    for (size_t i = 0; i < mixture->count && update_can_continue(update, status); i++) {
        const Component *component = &mixture->entries[i].component;
        if (component->particle_count == 0)
            continue;
        Particles particles;
        status = advance_particles(update, &mixture->entries[i], resamples, &particles);
        if (next->count == 0 && mixture->count == 1) {
            *next = particles;
            return status;
        }
        if (status == RELOCD_OK)
            status =
                particles_append(update->context, next, &particles,
                                 rejects ? log((double)particles.count) : component->log_weight);
        particles_free(&particles);
    }
    if (update_can_continue(update, status))
        particles_normalize(next);
    return status;
}

Status resample_component_particles(UpdateContext *update, size_t count, Particles *next) {
    *next = (Particles){};
    allocate_particles(&update->mixture, count);
    Status status = RELOCD_OK;
    for (size_t i = 0; i < update->mixture.count && status == RELOCD_OK; i++) {
        const MixtureEntry *entry = &update->mixture.entries[i];
        if (entry->component.particle_count == 0)
            continue;
        const Gaussian gaussian = component_get_gaussian(&entry->component);
        Particles particles;
        status = draw_ancestors(update, entry, &gaussian, &particles);
        if (status == RELOCD_OK)
            status = particles_append(update->context, next, &particles, 0);
        particles_free(&particles);
    }
    for (size_t i = 0; i < next->count; i++)
        next->log_weights[i] = -log((double)count);
    return status;
}
