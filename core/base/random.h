// Seeded random numbers (SplitMix64). The state is one word, so it is cheap to store and to fork.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

#define RANDOM_STRIDE 0x9e3779b97f4a7c15U

// A bijection under which every input bit affects every output bit.
static inline uint64_t random_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31U;
}

static inline Random random_seeded(uint64_t seed) {
    return (Random){random_mix(seed)};
}

static inline uint64_t random_bits(Random *random) {
    random->state += RANDOM_STRIDE;
    return random_mix(random->state);
}

// Strictly between 0 and 1, so that its logarithm is finite.
static inline double random_unit(Random *random) {
    return ((double)(random_bits(random) >> 12U) + 0.5) * 0x1p-52;
}

// Returns an integer below `count`, which must be far below 2^64.
static inline size_t random_below(Random *random, size_t count) {
    return (size_t)(random_bits(random) % count);
}

static inline double random_between(Random *random, double low, double high) {
    return low + (high - low) * random_unit(random);
}

// Marsaglia's polar method.
static inline double random_normal(Random *random) {
    for (;;) {
        const double u = random_between(random, -1, 1);
        const double v = random_between(random, -1, 1);
        const double s = u * u + v * v;
        if (s < 1)
            return u * sqrt(-2 * log(s) / s);
    }
}
