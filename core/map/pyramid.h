// A distance field as bytes, laid out so that the search reads one term's distances for a tile of 8
// x 8 boxes with two vector loads.
//
// A box of level l has a side of 2^l leaves. A level samples the field `phases` times per box along
// each axis, and stores each phase as a separate image, in which neighbouring boxes are
// neighbouring bytes. An image is cut into vertical strips 16 bytes wide that overlap by 8, so any
// 8 x 8 window lies within 128 consecutive bytes.
#pragma once

#include "core/map/distance_field.h"

constexpr int PYRAMID_LEVELS = 6;
constexpr int PYRAMID_STEPS = 4; // distances are stored in this fraction of a leaf, rounded down
constexpr int TILE_SIDE = 8;
constexpr int TILE_BOXES = TILE_SIDE * TILE_SIDE;
constexpr int STRIP_WIDTH = 2 * TILE_SIDE;

typedef struct {
    int side; // of a box, in cells
    int phases;
    int columns, rows; // of tiles
    // An image has a border of one tile, to which windows outside the field are redirected.
    int strip_bytes, image_bytes;
    uint8_t *images;
    uint64_t
        *reachable_boxes; // for each tile, bit 8 * y + x says that box (x, y) has a reachable cell
} Level;

typedef struct Pyramid {
    Level levels[PYRAMID_LEVELS];
    Bounds grid_bounds; // of the cells that the distance field covers, in its local coordinates
    size_t bytes;
} Pyramid;

static inline bool level_is_reachable(const Level *level, int x, int y) {
    return level->reachable_boxes[y / TILE_SIDE * level->columns + x / TILE_SIDE] >>
               (unsigned)(y % TILE_SIDE * TILE_SIDE + x % TILE_SIDE) &
           1U;
}

// Returns whether a robot may be at the local point `position`: on a free cell, or on another cell
// of the grid within about half a metre of one.
static inline bool pyramid_is_reachable(const Pyramid *pyramid, Point position) {
    const Bounds *bounds = &pyramid->grid_bounds;
    if (!(position.x >= bounds->x.low && position.x < bounds->x.high &&
          position.y >= bounds->y.low && position.y < bounds->y.high))
        return false;
    const Level *leaves = pyramid->levels;
    return level_is_reachable(leaves, (int)(position.x + 0.5) / leaves->side,
                              (int)(position.y + 0.5) / leaves->side);
}

// Call pyramid_free afterwards, even on failure.
Status pyramid_init(const Context *context, Pyramid *pyramid, const DistanceField *distance_field);
void pyramid_free(Pyramid *pyramid);
