// An unnormalized density over poses: all that a sampler needs to know.
#pragma once

#include "core/base/box.h"

typedef struct {
    // Writes the log densities of at most BATCH_SIZE poses, with -INFINITY where the density is
    // zero. One that is below its entry in `log_thresholds` may be replaced by any value between
    // the two. If `log_thresholds` is nullptr, all are exact.
    void (*evaluate)(void *user_data, const Pose *poses, size_t count, const double *log_thresholds,
                     double *log_densities);
    // Sets `log_upper_bound` and `log_density` of each box. Where the bound is below
    // `log_threshold`, `log_density` is only known to be below it too.
    void (*bound)(void *user_data, Box *boxes, size_t count, double log_threshold);
    void *user_data;
    Box root;               // the density is zero outside it
    Point axis;             // the direction of every box's x side
    double rotation_radius; // metres of position that are equivalent to a radian of heading
} Density;

// Adds the root, with its log_volume but not yet bounded. nullptr if memory runs out.
static inline Box *boxes_add_root(const Context *context, Boxes *boxes, const Density *density) {
    Box *root = boxes_reserve(context, boxes, 1);
    if (root) {
        *root = density->root;
        root->log_volume = log(box_volume(root));
        boxes->count++;
    }
    return root;
}
