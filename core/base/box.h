// A box of poses, with what is known of a density inside it.
#pragma once

#include "core/base/array.h"
#include "core/base/random.h"
#include "core/base/vector_math.h"

typedef struct {
    Pose centre; // in the map frame
    Pose half;   // half side lengths; x and y run along the grid's axes, if there is a grid
    double log_upper_bound; // on the log density in the box
    double log_density;     // at the centre
    double log_volume;      // in an envelope, it includes the boxes that this one represents
} Box;

static inline double box_volume(const Box *box) {
    return 8 * box->half.x * box->half.y * box->half.theta;
}

// In metres, with `rotation_radius` metres per radian.
static inline double box_longest_half(const Box *box, double rotation_radius) {
    return max_double(max_double(box->half.x, box->half.y), box->half.theta * rotation_radius);
}

constexpr int BOX_CHILDREN = 8;

// A box whose longest half side is at most this is not split.
#define BOX_MIN_HALF_SIDE_METRES 1e-7

// Halves each side that is nearly as long as the longest. Returns the number of children, which are
// not yet bounded. Heading varies slowest among them.
size_t box_split(const Box *box, Point axis, double rotation_radius, Box children[BOX_CHILDREN]);

// A uniform draw from a box whose x side has the direction `axis`.
static inline Pose box_draw(const Box *box, Point axis, Random *random) {
    const double along = random_between(random, -box->half.x, box->half.x);
    const double across = random_between(random, -box->half.y, box->half.y);
    const double rotation = random_between(random, -box->half.theta, box->half.theta);
    const Point offset = rotate_point((Point){along, across}, axis);
    return (Pose){box->centre.x + offset.x, box->centre.y + offset.y,
                  angle_wrap(box->centre.theta + rotation)};
}

typedef struct {
    Box *items;
    size_t count, capacity;
} Boxes;

// Returns space for `extra_count` > 0 more boxes, which the caller then adds to `count`. nullptr if
// memory runs out.
static inline Box *boxes_reserve(const Context *context, Boxes *boxes, size_t extra_count) {
    Box *items = array_reserve(context, boxes->items, &boxes->capacity, boxes->count + extra_count,
                               sizeof *items);
    if (!items)
        return nullptr;
    boxes->items = items;
    return items + boxes->count;
}
