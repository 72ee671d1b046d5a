#include "core/model/ray_penalty.h"

#include <string.h>

// Crossings within this distance are one opening, such as a door. Each beam after the first costs
// only a fraction.
constexpr double OPENING_RADIUS_METRES = 0.6;
constexpr double REPEATED_CROSSING_FRACTION = 0.25;
constexpr int CACHE_LEVEL = 1;       // of the lattice's boxes in which the penalty is constant
constexpr size_t MAX_RAY_COUNT = 40; // more would mostly cross at the same openings

Status ray_penalty_init(const Context *context, RayPenalty *penalty, const Lattice *lattice,
                        const Rays *rays, double crossing_cost) {
    penalty->lattice = *lattice;
    penalty->march =
        ray_march_make(lattice->distance_field, lattice_get_bin_angle(lattice, CACHE_LEVEL) / 2);
    penalty->ray_count = min_size(rays->count, MAX_RAY_COUNT);
    memcpy(penalty->rays, rays->items, penalty->ray_count * sizeof(Ray));
    penalty->crossing_cost = crossing_cost;
    return penalty_cache_init(context, &penalty->cache);
}

void ray_penalty_free(RayPenalty *penalty) {
    penalty_cache_free(&penalty->cache);
}

static double count_openings(const RayPenalty *penalty, Pose local) {
    const double radius = OPENING_RADIUS_METRES * penalty->march.distance_field->cells_per_metre;
    Point crossings[RAY_MARCH_BATCH_SIZE];
    Point openings[RAY_MARCH_BATCH_SIZE];
    size_t opening_count = 0;
    double total = 0;
    uint64_t bits = ray_march_find_crossings(&penalty->march, local, penalty->rays,
                                             penalty->ray_count, crossings);
    for (; bits; bits &= bits - 1) {
        const Point crossing = crossings[__builtin_ctzll(bits)];
        bool is_repeated = false;
        for (size_t k = 0; k < opening_count; k++)
            is_repeated |= square(crossing.x - openings[k].x) + square(crossing.y - openings[k].y) <
                           square(radius);
        if (!is_repeated)
            openings[opening_count++] = crossing;
        total += is_repeated ? REPEATED_CROSSING_FRACTION : 1;
    }
    return total;
}

double ray_penalty_compute(RayPenalty *penalty, const Box *box, bool *is_uniform) {
    const Lattice *lattice = &penalty->lattice;
    const LatticeIndex index = lattice_find_index(lattice, CACHE_LEVEL, box, is_uniform);
    float *cost = penalty_cache_find(&penalty->cache, index);
    if (isnan(*cost))
        *cost = (float)(penalty->crossing_cost *
                        count_openings(penalty, lattice_get_centre(lattice, CACHE_LEVEL, index)));
    return *cost;
}

void ray_penalty_classify(const RayPenalty *penalty, Pose pose, const Ray *rays, size_t count,
                          Classification *classifications) {
    Point crossings[RAY_MARCH_BATCH_SIZE];
    const Pose local = distance_field_to_local(penalty->march.distance_field, pose);
    uint64_t bits = ray_march_find_crossings(&penalty->march, local, rays, count, crossings);
    for (; bits; bits &= bits - 1)
        classifications[__builtin_ctzll(bits)].class = RELOCD_MEASUREMENT_THROUGH_WALL;
}
