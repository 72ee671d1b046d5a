#include "core/filter/particles.h"

#include "core/base/log_space.h"
#include "core/filter/weights.h"

#include <stdlib.h>
#include <string.h>

Status particles_init(const Context *context, Particles *particles, size_t count) {
    *particles = (Particles){context_allocate(context, count, sizeof(Pose)),
                             context_allocate(context, count, sizeof(double)), count};
    if (!particles->poses || !particles->log_weights) {
        particles_free(particles);
        return RELOCD_OUT_OF_MEMORY;
    }
    const double log_weight = -log((double)count);
    for (size_t i = 0; i < count; i++)
        particles->log_weights[i] = log_weight;
    return RELOCD_OK;
}

void particles_free(Particles *particles) {
    memory_free(particles->poses);
    memory_free(particles->log_weights);
    *particles = (Particles){};
}

Status relocd_compute_log_weights(const double *weights, size_t count, double *log_weights) {
    bool has_weight = !weights && count > 0;
    for (size_t i = 0; weights && i < count; i++) {
        if (!(weights[i] >= 0 && weights[i] < INFINITY))
            return RELOCD_INVALID_ARGUMENT;
        has_weight |= weights[i] > 0;
    }
    if (!has_weight)
        return RELOCD_INVALID_ARGUMENT;
    const double log_equal_weight = -log((double)count);
    for (size_t i = 0; i < count; i++)
        log_weights[i] = weights ? log(weights[i]) : log_equal_weight;
    if (weights)
        particles_normalize(&(Particles){.log_weights = log_weights, .count = count});
    return RELOCD_OK;
}

Status particles_from_poses(const Context *context, Particles *particles, const Pose *poses,
                            size_t count) {
    const Status status = particles_init(context, particles, count);
    if (status == RELOCD_OK)
        memcpy(particles->poses, poses, count * sizeof *poses);
    return status;
}

bool log_weights_valid(const double *log_weights, size_t count) {
    bool any = false;
    bool all = true;
    for (size_t i = 0; i < count; i++) {
        any |= log_weights[i] > -INFINITY;
        all &= log_weights[i] < INFINITY;
    }
    return any && all;
}

Status particles_from_log_weights(const Context *context, Particles *particles, const Pose *poses,
                                  const double *log_weights, size_t count) {
    *particles = (Particles){};
    if (!log_weights_valid(log_weights, count))
        return RELOCD_IMPOSSIBLE;
    const Status status = particles_from_poses(context, particles, poses, count);
    if (status == RELOCD_OK)
        memcpy(particles->log_weights, log_weights, count * sizeof *log_weights);
    return status;
}

Status particles_from_draws(const Context *context, Particles *particles, PoseDraw draw,
                            const void *user_data, size_t count, Random *random) {
    const Status status = particles_init(context, particles, count);
    for (size_t i = 0; i < particles->count; i++)
        particles->poses[i] = draw(user_data, random);
    return status;
}

static Pose draw_gaussian(const void *gaussian, Random *random) {
    return gaussian_draw(gaussian, random);
}

Status particles_from_gaussian(const Context *context, Particles *particles,
                               const Gaussian *gaussian, size_t count, Random *random) {
    return particles_from_draws(context, particles, draw_gaussian, gaussian, count, random);
}

Status particles_append(const Context *context, Particles *particles, const Particles *more,
                        double log_factor) {
    if (more->count == 0)
        return RELOCD_OK;
    const size_t count = particles->count + more->count;
    Pose *poses = context_reallocate(context, particles->poses, count, sizeof *poses);
    if (!poses)
        return RELOCD_OUT_OF_MEMORY;
    particles->poses = poses;
    double *log_weights =
        context_reallocate(context, particles->log_weights, count, sizeof *log_weights);
    if (!log_weights)
        return RELOCD_OUT_OF_MEMORY;
    particles->log_weights = log_weights;
    for (size_t i = 0; i < more->count; i++) {
        poses[particles->count + i] = more->poses[i];
        log_weights[particles->count + i] = more->log_weights[i] + log_factor;
    }
    particles->count = count;
    return RELOCD_OK;
}

double particles_log_total(const Particles *particles) {
    return weights_from_logs(particles->log_weights, particles->count, nullptr).log_total;
}

double particles_weights(const Particles *particles, double *weights) {
    return weights_from_logs(particles->log_weights, particles->count, weights).log_total;
}

void particles_scale(Particles *particles, double log_factor) {
    for (size_t i = 0; i < particles->count; i++)
        particles->log_weights[i] += log_factor;
}

void particles_normalize(Particles *particles) {
    particles_scale(particles, -particles_log_total(particles));
}

double particles_effective_size(const Particles *particles) {
    return weights_from_logs(particles->log_weights, particles->count, nullptr)
        .effective_sample_size;
}

double particles_probability(const Particles *particles, PoseTest holds, const void *user_data) {
    LogSum inside = log_sum_zero();
    LogSum all = log_sum_zero();
    for (size_t i = 0; i < particles->count; i++) {
        log_sum_add(&all, particles->log_weights[i]);
        if (holds(user_data, particles->poses[i]))
            log_sum_add(&inside, particles->log_weights[i]);
    }
    return min_double(exp(inside.log_scale - all.log_scale) * inside.scaled / all.scaled, 1);
}

static bool in_region(const void *region, Pose pose) {
    return region_contains(region, pose);
}

double particles_probability_in(const Particles *particles, const Region *region) {
    return particles_probability(particles, in_region, region);
}

typedef struct {
    Pose pose;
    Tolerance tolerance;
} Vicinity;

static bool in_vicinity(const void *user_data, Pose pose) {
    const Vicinity *vicinity = user_data;
    return is_within_tolerance(vicinity->tolerance, vicinity->pose, pose);
}

double particles_probability_near(const Particles *particles, Pose pose, Tolerance tolerance) {
    return particles_probability(particles, in_vicinity, &(Vicinity){pose, tolerance});
}

bool particles_hold(const Particles *particles, Pose pose) {
    for (size_t i = 0; i < particles->count; i++)
        if (particles->log_weights[i] > -INFINITY &&
            is_within_tolerance((Tolerance){0, 0}, particles->poses[i], pose))
            return true;
    return false;
}

void particles_apply(Particles *particles, PoseChange change, const void *user_data) {
    for (size_t i = 0; i < particles->count; i++)
        particles->poses[i] = change(user_data, particles->poses[i]);
}
