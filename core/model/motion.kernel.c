#include "core/model/motion.h"

#include "core/base/array.h"
#include "core/base/vector_math.h"

#include <string.h>

// The natural logarithm of a positive number, good to 1e-6.
static inline float approximate_log(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    // Splits it into a power of two and a factor between sqrt(1/2) and sqrt(2).
    const uint32_t exponent = (bits + 0x004afb0dU) >> 23U;
    bits -= (exponent - 127U) << 23U;
    float factor = 0;
    memcpy(&factor, &bits, sizeof factor);
    const float s = (factor - 1) / (factor + 1);
    const float q = s * s;
    return (float)((int32_t)exponent - 127) * 0.69314718F +
           s * (2 + q * (2.0F / 3 + q * (2.0F / 5 + q * (2.0F / 7))));
}

// Two normal draws from each of BATCH_SIZE words, by Box and Muller's method. The angle covers a
// quarter of the circle, and two more bits choose which.
static void draw_normals(Random *random, float *restrict first, float *restrict second) {
    uint32_t high[BATCH_SIZE];
    uint32_t low[BATCH_SIZE];
    const uint64_t state = random->state;
    for (uint64_t i = 0; i < BATCH_SIZE; i++) {
        const uint64_t bits = random_mix(state + (i + 1) * RANDOM_STRIDE);
        high[i] = (uint32_t)(bits >> 32U);
        low[i] = (uint32_t)bits;
    }
    random->state += BATCH_SIZE * RANDOM_STRIDE;
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        const float unit = ((float)(int32_t)(high[i] >> 9U) + 0.5F) * 0x1p-23F;
        const float radius = sqrtf(-2 * approximate_log(unit));
        const float a = ((float)(int32_t)(low[i] >> 9U) * 0x1p-23F - 0.5F) * (float)(PI / 2);
        const float q = a * a;
        const float sine = a + a * q * (-1.0F / 6 + q * (1.0F / 120 - q * (1.0F / 5040)));
        const float cosine = sqrtf(1 - sine * sine);
        const float signed_radius = low[i] & 1U ? radius : -radius;
        first[i] = signed_radius * (low[i] & 2U ? sine : cosine);
        second[i] = signed_radius * (low[i] & 2U ? cosine : sine);
    }
}

static inline void move_batch(const Gaussian step, const float *restrict a, const float *restrict b,
                              const float *restrict c, const Pose *restrict from, Pose *restrict to,
                              size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Point move = {step.mean.x + step.root[0][0] * a[i],
                            step.mean.y + step.root[1][0] * a[i] + step.root[1][1] * b[i]};
        const double theta = from[i].theta + step.mean.theta + step.root[2][0] * a[i] +
                             step.root[2][1] * b[i] + step.root[2][2] * c[i];
        const Point offset = rotate_point(move, compute_direction(from[i].theta));
        to[i].x = from[i].x + offset.x;
        to[i].y = from[i].y + offset.y;
        to[i].theta = clamp(angle_wrap_branchless(theta), -PI, PI);
    }
}

void KERNEL(motion_move)(const Gaussian *step, const Pose *from, Pose *to, size_t count,
                         Random *random) {
    enum { NOISE_BATCH_SIZE = 2 * BATCH_SIZE };
    float noise[3][NOISE_BATCH_SIZE];
    for (size_t first = 0; first < count; first += NOISE_BATCH_SIZE) {
        for (int axis = 0; axis < 3; axis++)
            draw_normals(random, noise[axis], noise[axis] + BATCH_SIZE);
        move_batch(*step, noise[0], noise[1], noise[2], from + first, to + first,
                   min_size(count - first, NOISE_BATCH_SIZE));
    }
}
