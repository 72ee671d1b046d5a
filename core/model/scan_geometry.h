// Kernels over all returns of a scan.
#pragma once

#include "core/base/isa.h"

// The state of farthest point sampling.
typedef struct {
    float *x, *y;
    float *squared_distance; // from each point to the nearest selected one, times its weight
    float *weight;
    size_t count;
} FarthestPoints;

// Selects the point at `index`, and returns the index of the one that is now the farthest.
KERNEL_DECLARE(size_t, select_farthest_point, (const FarthestPoints *points, size_t index));

// What a scanner at the origin has not observed: the ranges from `start` on, in each direction.
typedef struct {
    float *cosine, *sine, *start;
    size_t count;
} Occlusions;

// Returns the distance from (x, y) to the nearest occlusion.
KERNEL_DECLARE(float, compute_clearance, (const Occlusions *occlusions, float x, float y));
