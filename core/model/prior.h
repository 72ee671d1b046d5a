// The distribution of the pose before a perception. It is uniform over a region and, on a grid,
// over its free cells, with a small density on other cells near them. Last known poses raise it
// locally.
#pragma once

#include "core/base/box.h"
#include "core/base/gaussian.h"
#include "core/map/map.h"
#include "core/model/region.h"

// Multiplies the density by 1 + exp(log_gain - d^2 / 2) at the Mahalanobis distance d. Several add
// their gains.
typedef struct {
    Gaussian gaussian;
    double log_gain;
    size_t map_index; // or RELOCD_ANY_MAP
} PriorComponent;

// Borrowed. Only the components for `map_index` apply.
typedef struct {
    const PriorComponent *items;
    size_t count;
    size_t map_index;
} PriorComponents;

typedef struct {
    const GridLayer *grid_layer; // or nullptr
    Region region;               // finite, and clipped to the map
    bool is_whole_map;           // the region excludes no part of the grid
    Box root;                    // contains every possible pose
    Point axis;                  // the direction of the x side of boxes
    double volume;               // of the region's poses, on a grid only those on free cells
    double log_uniform;          // the log density on a free cell far from all components
    double log_peak;             // an upper bound on the log density
    double log_normalizer;       // of the mass that the components add, plus 1
    PriorComponents components;
} Prior;

// Where `region` is unbounded, a map without a grid allows `max_range` beyond its landmarks.
// RELOCD_IMPOSSIBLE if the region misses the map, or all its free cells.
Status prior_init(Prior *prior, const Map *map, const Region *region, double max_range,
                  PriorComponents components);

// Multiplies every density by exp(log_factor).
void prior_scale(Prior *prior, double log_factor);

// Returns whether `pose` is in the region and, on a grid, on a free cell.
bool prior_is_free(const Prior *prior, Pose pose);

double prior_evaluate(const Prior *prior, Pose pose);

// Adds the log density of each pose to `log_densities`, much faster than one pose at a time.
void prior_add_log_densities(const Prior *prior, const Pose *poses, size_t count,
                             double *log_densities);

// Returns an upper bound on the log density in `box`.
double prior_get_upper_bound(const Prior *prior, const Box *box);

// Adds the prior's upper bound and its log density at the centre to those of each box.
void prior_bound(const Prior *prior, Box *boxes, size_t count);

// The same, but often much faster, for boxes that lie within the root.
void prior_bound_in_root(const Prior *prior, Box *boxes, size_t count);

// Clips `box` to the region, along the axes where it can follow the region's edge.
void prior_clip_box(const Prior *prior, Box *box);
