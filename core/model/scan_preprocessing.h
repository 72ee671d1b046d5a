// Measurements as rays in the robot frame, and the choice of those that are scored.
#pragma once

#include "core/base/context.h"
#include "core/model/perception.h"
#include "core/model/ray.h"

// Makes a ray for each valid measurement. RELOCD_IMPOSSIBLE if there is none.
Status rays_from_perception(const Context *context, const Perception *perception, Rays *rays);

// Likewise, but omits each observation that repeats an earlier one exactly, as it is no new
// evidence.
Status rays_from_distinct_measurements(const Context *context, const Perception *perception,
                                       Rays *rays);

// Farthest point sampling: selects up to `max_count` rays whose endpoints are at least
// `min_spacing` apart. Any prefix is evenly spread too. Taking every nth beam would instead spend
// most of them on the nearest wall.
//
// `get_density` is optional. It scales the distances around a ray, and 0 excludes the ray unless it
// excludes all.
Status rays_select_farthest(const Context *context, const Rays *rays, size_t max_count,
                            double min_spacing, double (*get_density)(const Ray *), Rays *selected);

// Returns the `i`th of `count` evenly spaced indices below `total_count`.
static inline size_t get_evenly_spaced_index(size_t i, size_t count, size_t total_count) {
    return (2 * i + 1) * total_count / (2 * count);
}

// Evenly spaced rays, each with the weight that makes them count as much as the scored ones.
typedef struct {
    const Rays *source;
    size_t count;
    double weight;
} RaySubset;

// Selects up to `max_count` from `scored_rays` or, if those are too few, from all `rays`.
static inline RaySubset rays_select_evenly(const Rays *rays, const Rays *scored_rays,
                                           size_t max_count) {
    const Rays *source = max_count > scored_rays->count ? rays : scored_rays;
    const size_t count = min_size(source->count, max_count);
    return (RaySubset){source, count, (double)scored_rays->count / (double)count};
}

static inline const Ray *ray_subset_get(const RaySubset *subset, size_t i) {
    return &subset->source->items[get_evenly_spaced_index(i, subset->count, subset->source->count)];
}
