#include "core/filter/resample.h"

#include <stdlib.h>

bool resampling_valid(const ResamplingConfig *resampling) {
    if (resampling->scheme >= RELOCD_RESAMPLE_SCHEME_COUNT ||
        resampling->condition >= RELOCD_RESAMPLE_CONDITION_COUNT)
        return false;
    if (resampling->condition == RELOCD_RESAMPLE_NEVER ||
        resampling->condition == RELOCD_RESAMPLE_ALWAYS)
        return true;
    return resampling->threshold > 0 &&
           (resampling->condition == RELOCD_RESAMPLE_BELOW_COUNT || resampling->threshold <= 1);
}

bool resampling_due(const ResamplingConfig *resampling, const Particles *particles) {
    if (resampling->condition == RELOCD_RESAMPLE_NEVER ||
        resampling->condition == RELOCD_RESAMPLE_ALWAYS)
        return resampling->condition == RELOCD_RESAMPLE_ALWAYS;
    const double unit =
        resampling->condition == RELOCD_RESAMPLE_BELOW_FRACTION ? (double)particles->count : 1;
    // Rounding must not tip a size that is at the threshold.
    return particles_effective_size(particles) < resampling->threshold * unit * (1 - 1e-12);
}

// Walks up the running sum of the weights, times `scale`, to meet marks that rise.
typedef struct {
    const double *weights;
    size_t last; // that has any weight
    double scale;
    bool fractions; // only the fractional part of each scaled weight counts
    size_t next;
    double sum;
} Walk;

static double whole_copies(double expected) {
    return floor(expected + 1e-9);
}

static size_t walk_to(Walk *walk, double term) {
    while (walk->next <= walk->last && (walk->sum <= term || walk->next == 0)) {
        const double expected = walk->weights[walk->next++] * walk->scale;
        walk->sum += walk->fractions ? expected - whole_copies(expected) : expected;
    }
    return walk->next - 1;
}

// Independent uniform marks, made in rising order (Bentley and Saxe 1980) so that none is sorted.
static void pick_independently(Walk walk, Random *random, size_t *indices, size_t count) {
    double log_rest = 0;
    for (size_t i = 0; i < count; i++) {
        log_rest += log(random_unit(random)) / (double)(count - i);
        indices[i] = walk_to(&walk, (double)count * (1 - exp(log_rest)));
    }
}

static void pick_residual(Walk walk, Random *random, size_t *indices, size_t count) {
    size_t filled = 0;
    for (size_t i = 0; i <= walk.last; i++)
        for (size_t copies = (size_t)whole_copies(walk.weights[i] * walk.scale);
             copies > 0 && filled < count; copies--)
            indices[filled++] = i;
    walk.fractions = true;
    pick_independently(walk, random, indices + filled, count - filled);
}

// Has no branch that depends on the weights. Each particle writes its index at the first mark that
// it could own; a later one that starts at the same mark overwrites it.
static void pick_systematic(Walk walk, Random *random, size_t *indices, size_t count) {
    for (size_t i = 0; i < count; i++)
        indices[i] = 0;
    double sum = random_unit(random);
    for (size_t i = 0; i <= walk.last && sum < (double)count; i++) {
        indices[(int64_t)sum] = i;
        sum += walk.weights[i] * walk.scale;
    }
    size_t owner = 0;
    for (size_t i = 0; i < count; i++)
        indices[i] = owner = indices[i] > owner ? indices[i] : owner;
}

void resample_indices(relocd_resampling_scheme scheme, const double *weights, size_t weight_count,
                      Random *random, size_t *indices, size_t count) {
    Walk walk = {.weights = weights, .last = weight_count - 1, .scale = (double)count};
    while (walk.last > 0 && weights[walk.last] == 0)
        walk.last--;
    if (scheme == RELOCD_RESAMPLE_SYSTEMATIC)
        pick_systematic(walk, random, indices, count);
    else if (scheme == RELOCD_RESAMPLE_RESIDUAL)
        pick_residual(walk, random, indices, count);
    else if (scheme == RELOCD_RESAMPLE_MULTINOMIAL)
        pick_independently(walk, random, indices, count);
    else
        for (size_t i = 0; i < count; i++)
            indices[i] = walk_to(&walk, (double)i + random_unit(random));
}

static Status pick_poses(const Context *context, const Particles *particles,
                         relocd_resampling_scheme scheme, Random *random, Pose *poses,
                         size_t count) {
    double *weights = context_allocate(context, particles->count, sizeof *weights);
    size_t *indices = context_allocate_zeroed(context, count, sizeof *indices);
    const bool allocated = weights && indices;
    if (allocated) {
        particles_weights(particles, weights);
        resample_indices(scheme, weights, particles->count, random, indices, count);
        for (size_t i = 0; i < count; i++)
            poses[i] = particles->poses[indices[i]];
    }
    memory_free(weights);
    memory_free(indices);
    return allocated ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
}

Status resample(const Context *context, const Particles *particles, relocd_resampling_scheme scheme,
                size_t count, Random *random, Particles *resampled) {
    Status status = particles_init(context, resampled, count);
    if (status == RELOCD_OK)
        status = pick_poses(context, particles, scheme, random, resampled->poses, count);
    if (status != RELOCD_OK)
        particles_free(resampled);
    return status;
}

Status resample_draws(const Context *context, const Particles *particles, Random *random,
                      Pose *poses, size_t count) {
    if (count == 0)
        return RELOCD_OK;
    const Status status =
        pick_poses(context, particles, RELOCD_RESAMPLE_MULTINOMIAL, random, poses, count);
    for (size_t i = count - 1; status == RELOCD_OK && i > 0; i--) {
        const size_t other = random_below(random, i + 1);
        const Pose pose = poses[i];
        poses[i] = poses[other];
        poses[other] = pose;
    }
    return status;
}
