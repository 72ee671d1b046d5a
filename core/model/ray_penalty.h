// The cost of beams that pass through mapped walls: a wall has gone, or was drawn over glass.
//
// It takes ray marching, so it is computed once for each small box of poses, at the box's centre,
// and cached. As it is constant in that box, it also lowers the envelope there exactly.
#pragma once

#include "core/model/factor.h"
#include "core/model/penalty_cache.h"
#include "core/model/ray_march.h"

typedef struct {
    Lattice lattice;
    RayMarch march;
    Ray rays[RAY_MARCH_BATCH_SIZE];
    size_t ray_count;
    double crossing_cost;
    PenaltyCache cache;
} RayPenalty;

// Copies a prefix of `rays`, which must be in the order of farthest point sampling.
// `crossing_cost` is in nats per opening. ray_penalty_free is safe after a failure, and on a zeroed
// RayPenalty.
Status ray_penalty_init(const Context *context, RayPenalty *penalty, const Lattice *lattice,
                        const Rays *rays, double crossing_cost);
void ray_penalty_free(RayPenalty *penalty);

// Returns the penalty at the centre of `box`, and sets `is_uniform` if it holds in all of the box.
double ray_penalty_compute(RayPenalty *penalty, const Box *box, bool *is_uniform);

// Sets RELOCD_MEASUREMENT_THROUGH_WALL for each of up to RAY_MARCH_BATCH_SIZE rays that a wall
// obstructs.
void ray_penalty_classify(const RayPenalty *penalty, Pose pose, const Ray *rays, size_t count,
                          Classification *classifications);
