// The inner loop of the search: lower bounds on the cost of 64 neighbouring boxes at once.
//
// For any pose in a box, a term stays within some radius of a sample in the pyramid, and distance
// is 1-Lipschitz in position. So the sample minus that radius bounds the term's residual. Costs are
// quantized to bytes, with a clamped linear function that stays below the loss.
#pragma once

#include "core/map/pyramid.h"
#include "core/model/field_terms.h"
#include "core/model/lattice.h"

constexpr int TERM_GROUP_SIZE = 8;
constexpr int MAX_QUANTIZED_TERMS = 96;

// Repeats a byte in a word, which a vector broadcasts with one load.
static inline uint32_t repeat_byte(unsigned byte) {
    return byte * 0x01010101U;
}

// The quantized cost of a hit is max(byte - inflated dead zone, 0), with the byte inverted
// for a disc. The inflated dead zone is `dead_zone` plus the radius. Lengths are in cells, except
// `dead_zone`, which is in the pyramid's steps.
typedef struct {
    alignas(64) float x[MAX_QUANTIZED_TERMS], y[MAX_QUANTIZED_TERMS], range[MAX_QUANTIZED_TERMS],
        dead_zone[MAX_QUANTIZED_TERMS];
    uint32_t miss_cost[MAX_QUANTIZED_TERMS];  // one byte four times
    uint32_t onset_cost[MAX_QUANTIZED_TERMS]; // likewise; 0 for a disc
    size_t disc_count;                        // they come first
    size_t count;                             // whole groups, padded with terms that cost nothing
    double nats_per_unit;
    float steps_per_cell;
    bool has_half_slope; // endpoint costs rise by one unit per two steps, to follow a wide sigma
    bool is_resolved;    // no mode is so sharp that it could lie between the centres of leaves
} QuantizedBounds;

// Returns false if the losses are too wide for byte bounds to be useful. `max_cost` is the highest
// cost, in nats, that the search must distinguish from higher ones. Terms beyond
// MAX_QUANTIZED_TERMS are omitted, which only loosens the bounds.
bool quantized_bounds_init(QuantizedBounds *bounds, const FieldTerms *terms, double max_cost);

// The boxes of one level at one heading bin.
typedef struct {
    const Level *level;
    Point heading;               // the direction of the middle of the bin
    float half_side, half_angle; // how far from a box's centre its bound must hold
} Layer;

// Where each term samples the pyramid, for any tile of a layer.
typedef struct {
    alignas(64) uint32_t window[MAX_QUANTIZED_TERMS]; // in the level's images, from tile (0, 0)
    uint32_t inflated_dead_zone[MAX_QUANTIZED_TERMS]; // one byte four times
    uint32_t x[MAX_QUANTIZED_TERMS], y[MAX_QUANTIZED_TERMS]; // the window's corner, in boxes
} TileOffsets;

KERNEL_DECLARE(void, tile_compute_offsets,
               (const QuantizedBounds *bounds, const Layer *layer, TileOffsets *offsets));

// Both halves of the parent's heading bin are bounded together. That is faster than one after the
// other, as their early exits are unpredictable.
constexpr int TILE_HEADINGS = 2;

typedef struct {
    const Level *level;
    const TileOffsets *offsets; // TILE_HEADINGS of them
    int x, y;                   // among the level's tiles
    uint8_t limit;              // higher costs are of no interest
} Tile;

typedef struct {
    alignas(64) uint8_t boxes[TILE_BOXES]; // 255 for a box without a free cell
    uint8_t quarters[4];                   // the minimum of each 4 x 4, by 2 * y + x
} TileCosts;

// A quarter of a tile is four boxes long.
static inline int get_quarter_log2_side(int level) {
    return level + 2;
}

// A whole tile is a quarter of its parent.
static inline int get_node_log2_side(int level) {
    return get_quarter_log2_side(level + 1);
}

// A whole tile, at both of its headings.
static inline Box get_tile_box(const Lattice *lattice, int level, LatticeIndex tile) {
    Box box = lattice_get_box(lattice, level + 3, tile);
    box.centre.theta = lattice_get_box(lattice, level + 1, tile).centre.theta;
    box.half.theta = lattice_get_bin_angle(lattice, level + 1) / 2;
    return box;
}

// Which box of the tile a lane holds, as 8 * y + x. Rows y and y + 4 lie side by side.
static inline unsigned get_lane_box(unsigned lane) {
    return (lane / 16 + lane / 8 % 2 * 4) * TILE_SIDE + lane % 8;
}

// Returns false, perhaps early, if the cost of every box exceeds the limit.
KERNEL_DECLARE(bool, tile_compute_costs,
               (const QuantizedBounds *bounds, const Tile *tile, TileCosts costs[TILE_HEADINGS]));
