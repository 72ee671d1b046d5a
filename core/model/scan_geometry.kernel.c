#include "core/model/scan_geometry.h"

#include "core/base/vector_math.h"

#include <stdint.h>
#include <string.h>

// Floats that are not negative sort as their bits do, and integer minima vectorize.
static inline uint32_t get_bits(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

size_t KERNEL(select_farthest_point)(const FarthestPoints *points, size_t index) {
    const float *restrict x = points->x;
    const float *restrict y = points->y;
    const float *restrict weights = points->weight;
    float *restrict distances = points->squared_distance;
    const uint32_t count = (uint32_t)points->count;
    const float from_x = x[index];
    const float from_y = y[index];
    uint32_t max_bits = 0;
    for (size_t i = 0; i < count; i++) {
        const float dx = x[i] - from_x;
        const float dy = y[i] - from_y;
        distances[i] = min_float(distances[i], (dx * dx + dy * dy) * weights[i]);
        max_bits = get_bits(distances[i]) > max_bits ? get_bits(distances[i]) : max_bits;
    }
    uint32_t farthest = count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t candidate = i | (uint32_t)(get_bits(distances[i]) != max_bits) << 31U;
        farthest = candidate < farthest ? candidate : farthest;
    }
    return farthest;
}

float KERNEL(compute_clearance)(const Occlusions *occlusions, float x, float y) {
    uint32_t min_bits = get_bits(INFINITY);
    for (size_t i = 0; i < occlusions->count; i++) {
        const float along = x * occlusions->cosine[i] + y * occlusions->sine[i];
        const float across = y * occlusions->cosine[i] - x * occlusions->sine[i];
        const float gap = max_float(occlusions->start[i] - along, 0);
        const uint32_t squared = get_bits(across * across + gap * gap);
        min_bits = squared < min_bits ? squared : min_bits;
    }
    float squared = 0;
    memcpy(&squared, &min_bits, sizeof squared);
    return sqrtf(squared);
}
