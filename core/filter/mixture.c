#include "core/filter/mixture.h"

#include "core/base/array.h"
#include "core/base/log_space.h"
#include "core/base/moments.h"

#include <stdlib.h>

constexpr double MIN_LOG_WEIGHT = -12;
constexpr double MIN_MODE_VARIANCE = 1e-10;
// Of the default tolerance: components this close have converged to one mode.
constexpr double MERGE_TOLERANCE_FRACTION = 0.5;

MixtureEntry make_mixture_entry(const Component *component) {
    return (MixtureEntry){
        .component = *component, .predicted = *component, .previous_pose = component->pose};
}

Gaussian make_mode_gaussian(const Hypothesis *hypothesis) {
    const Tolerance tolerance = get_default_thresholds().tolerance;
    const Gaussian limit = {
        hypothesis->pose, {{tolerance.distance}, {0, tolerance.distance}, {0, 0, tolerance.angle}}};
    Gaussian gaussian;
    if (!gaussian_init_semidefinite(&gaussian, hypothesis->pose, &hypothesis->covariance))
        return limit;
    Covariance padded = hypothesis->covariance;
    Covariance information = gaussian_information(&limit);
    for (int axis = 0; axis < 3; axis++)
        padded.at[axis][axis] += MIN_MODE_VARIANCE;
    const Covariance mode_information = covariance_inverse(&padded);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            information.at[row][column] += mode_information.at[row][column];
    const Covariance covariance = covariance_inverse(&information);
    return gaussian_init(&gaussian, hypothesis->pose, &covariance) ? gaussian : limit;
}

Status mixture_append(const Context *context, Mixture *mixture, const MixtureEntry *entry) {
    MixtureEntry *entries = array_reserve(context, mixture->entries, &mixture->capacity,
                                          mixture->count + 1, sizeof *entries);
    if (!entries)
        return RELOCD_OUT_OF_MEMORY;
    mixture->entries = entries;
    entries[mixture->count++] = *entry;
    return RELOCD_OK;
}

Status mixture_init(const Context *context, Mixture *mixture, const relocd_belief_state *state,
                    const Particles *particles) {
    *mixture = (Mixture){};
    Status status = RELOCD_OK;
    for (size_t i = 0, first = 0; i < state->component_count && status == RELOCD_OK; i++) {
        MixtureEntry entry = make_mixture_entry(&state->components[i]);
        entry.source = (Particles){particles->poses + first, particles->log_weights + first,
                                   entry.component.particle_count};
        first += entry.source.count;
        status = mixture_append(context, mixture, &entry);
    }
    return status;
}

void mixture_free(Mixture *mixture) {
    memory_free(mixture->entries);
    *mixture = (Mixture){};
}

static MixtureEntry *find_within(const Mixture *mixture, size_t count, Tolerance tolerance,
                                 Pose pose) {
    for (size_t i = 0; i < count; i++)
        if (is_within_tolerance(tolerance, mixture->entries[i].component.pose, pose))
            return &mixture->entries[i];
    return nullptr;
}

MixtureEntry *mixture_find_near(const Mixture *mixture, Pose pose) {
    return find_within(mixture, mixture->count, get_default_thresholds().tolerance, pose);
}

double mixture_sum_weights(const Mixture *mixture) {
    double log_total = -INFINITY;
    for (size_t i = 0; i < mixture->count; i++)
        log_total = log_add(log_total, mixture->entries[i].component.log_weight);
    return log_total;
}

// A total order, so that the result does not depend on the C library's sort.
static int compare_weights(const void *left, const void *right) {
    const Component *a = &((const MixtureEntry *)left)->component;
    const Component *b = &((const MixtureEntry *)right)->component;
    const double differences[] = {b->log_weight - a->log_weight, (double)a->id - (double)b->id,
                                  a->pose.x - b->pose.x, a->pose.y - b->pose.y,
                                  a->pose.theta - b->pose.theta};
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
        if (differences[i] != 0)
            return differences[i] > 0 ? 1 : -1;
    return 0;
}

void mixture_normalize(Mixture *mixture) {
    const double log_total = mixture_sum_weights(mixture);
    for (size_t i = 0; i < mixture->count; i++)
        mixture->entries[i].component.log_weight -= log_total;
    if (mixture->count > 1)
        qsort(mixture->entries, mixture->count, sizeof *mixture->entries, compare_weights);
}

// Weights are not added, as that would favour a mode that a search happened to list twice.
static void merge_coincident(Mixture *mixture, uint64_t protected_id) {
    const Tolerance tolerance = get_default_thresholds().tolerance;
    const Tolerance near = {MERGE_TOLERANCE_FRACTION * tolerance.distance,
                            MERGE_TOLERANCE_FRACTION * tolerance.angle};
    size_t count = 1;
    for (size_t i = 1; i < mixture->count; i++) {
        const Component *component = &mixture->entries[i].component;
        MixtureEntry *heavier = find_within(mixture, count, near, component->pose);
        if (!heavier) {
            mixture->entries[count++] = mixture->entries[i];
            continue;
        }
        if (protected_id != 0 && component->id == protected_id)
            heavier->component.id = protected_id;
    }
    mixture->count = count;
}

double mixture_reduce(Mixture *mixture, uint64_t protected_id) {
    mixture_normalize(mixture);
    merge_coincident(mixture, protected_id);
    mixture_normalize(mixture);
    double removed_probability = 0;
    size_t count = 0;
    for (size_t i = 0; i < mixture->count; i++) {
        MixtureEntry *entry = &mixture->entries[i];
        const bool is_protected = protected_id != 0 && entry->component.id == protected_id;
        if (is_protected)
            entry->component.log_weight = max_double(entry->component.log_weight, MIN_LOG_WEIGHT);
        if (entry->component.log_weight < MIN_LOG_WEIGHT)
            continue;
        if (count == RELOCD_BELIEF_MAX_HYPOTHESES) {
            removed_probability += exp(entry->component.log_weight);
            continue;
        }
        mixture->entries[count++] = *entry;
    }
    mixture->count = count;
    mixture_normalize(mixture);
    return removed_probability;
}

void mixture_store(const Mixture *mixture, relocd_belief_state *state) {
    state->component_count = mixture->count;
    for (size_t i = 0; i < mixture->count; i++) {
        state->components[i] = mixture->entries[i].component;
        if (state->components[i].id == 0)
            state->components[i].id = ++state->last_component_id;
    }
}
