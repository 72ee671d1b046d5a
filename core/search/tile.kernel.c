#include "core/search/tile.h"

#include "core/base/wide_bytes.h"

enum {
    VECTORS_PER_TILE = TILE_BOXES / sizeof(WideBytes),
    BIAS = 0x400000, // boxes; keeps coordinates positive while they are divided
};

constexpr float ROUNDING_CELLS = 0.05F; // cells: of stored distances, and of floats

// Returns the square of the largest difference between the interpolated distance and a sample's,
// within `half` of the point at (x, y) from the sample. The difference is at most the L1 offset.
// The distance is also an average over four cells, which by Jensen's inequality are only slightly
// farther than the point.
static inline float compute_squared_slack(float half, float x, float y) {
    const float along_x = half + fabsf(x);
    const float along_y = half + fabsf(y);
    return along_x * along_x + along_y * along_y + min_float(2 * along_x * along_y, 0.5F);
}

void KERNEL(tile_compute_offsets)(const QuantizedBounds *restrict bounds, const Layer *layer,
                                  TileOffsets *restrict offsets) {
    const Level level = *layer->level;
    const float cosine = (float)layer->heading.x;
    const float sine = (float)layer->heading.y;
    const float half_side = layer->half_side;
    const float half_angle = layer->half_angle;
    const float middle = (float)(level.side - 1) / 2;
    const float step = (float)level.side / (float)level.phases;
    const float per_step = 1 / step;
    const uint32_t phase_bits = (uint32_t)__builtin_ctz((unsigned)level.phases);
    const uint32_t phase_mask = (uint32_t)level.phases - 1;
    for (size_t i = 0; i < MAX_QUANTIZED_TERMS; i++) {
        const float dx = cosine * bounds->x[i] - sine * bounds->y[i];
        const float dy = sine * bounds->x[i] + cosine * bounds->y[i];
        const float sample_x = round_nearest_float((middle + dx) * per_step);
        const float sample_y = round_nearest_float((middle + dy) * per_step);
        const float off_x = middle + dx - sample_x * step;
        const float off_y = middle + dy - sample_y * step;
        const float max_squared_slack = max_float(
            compute_squared_slack(half_side, off_x - dy * half_angle, off_y + dx * half_angle),
            compute_squared_slack(half_side, off_x + dy * half_angle, off_y - dx * half_angle));
        // A term moves on an arc, which deviates slightly from its tangent.
        const float arc_deviation = bounds->range[i] * (half_angle * half_angle * 0.71F);
        const float radius = sqrtf(max_squared_slack) + arc_deviation + ROUNDING_CELLS;
        const float inflated_dead_zone = bounds->dead_zone[i] + radius * bounds->steps_per_cell + 1;
        offsets->inflated_dead_zone[i] =
            repeat_byte((uint32_t)(int32_t)min_float(max_float(inflated_dead_zone, 0), UINT8_MAX));

        // Offsets may be negative. They wrap here, and are right again once a tile's is added.
        const uint32_t x = (uint32_t)((int32_t)sample_x + BIAS * level.phases);
        const uint32_t y = (uint32_t)((int32_t)sample_y + BIAS * level.phases);
        const uint32_t image = (y & phase_mask) << phase_bits | (x & phase_mask);
        const uint32_t column = x >> phase_bits;
        const uint32_t row = (y >> phase_bits) - BIAS + TILE_SIDE;
        const uint32_t strip = column / TILE_SIDE - BIAS / TILE_SIDE + 1;
        offsets->window[i] = image * (uint32_t)level.image_bytes +
                             strip * (uint32_t)level.strip_bytes + row * STRIP_WIDTH +
                             column % TILE_SIDE;
        offsets->x[i] = column - BIAS + TILE_SIDE;
        offsets->y[i] = row;
    }
}

// A window outside the images is redirected to their first corner, which is all border.
static inline void find_windows(const Tile *tile, const TileOffsets *offsets,
                                uint32_t windows[MAX_QUANTIZED_TERMS]) {
    const Level *level = tile->level;
    const uint32_t x = (uint32_t)tile->x * TILE_SIDE;
    const uint32_t y = (uint32_t)tile->y * TILE_SIDE;
    const uint32_t last_x = (uint32_t)(level->columns + 1) * TILE_SIDE;
    const uint32_t last_y = (uint32_t)(level->rows + 1) * TILE_SIDE;
    const uint32_t corner = (uint32_t)(tile->x * level->strip_bytes) + y * STRIP_WIDTH;
    for (size_t i = 0; i < MAX_QUANTIZED_TERMS; i++) {
        const uint32_t window = corner + offsets->window[i];
        const uint32_t inside =
            (uint32_t)(x + offsets->x[i] <= last_x) & (uint32_t)(y + offsets->y[i] <= last_y);
        windows[i] = inside ? window : 0;
    }
}

// 0 for the boxes that hold a free cell, and 255 for the others.
static inline void initialize_costs(uint64_t reachable_boxes, WideBytes sums[VECTORS_PER_TILE]) {
    uint64_t rows[TILE_SIDE];
    for (unsigned row = 0; row < TILE_SIDE; row++) {
        const uint64_t bits = ~reachable_boxes >> get_lane_box(row * TILE_SIDE) & 0xffU;
        const uint64_t spread =
            (bits * 0x0101010101010101U & 0x8040201008040201U) + 0x7f7f7f7f7f7f7f7fU;
        rows[row] = (spread >> 7U & 0x0101010101010101U) * 0xffU;
    }
    memcpy(sums, rows, sizeof rows);
}

static inline void find_quarters(TileCosts *costs) {
    uint8_t minima[16];
    for (size_t i = 0; i < 16; i++) {
        const uint8_t *boxes = costs->boxes + i;
        const uint8_t a = boxes[0] < boxes[16] ? boxes[0] : boxes[16];
        const uint8_t b = boxes[32] < boxes[48] ? boxes[32] : boxes[48];
        minima[i] = a < b ? a : b;
    }
    for (size_t quarter = 0; quarter < 4; quarter++)
        costs->quarters[quarter] =
            (uint8_t)min_size(min_size(minima[4 * quarter], minima[4 * quarter + 1]),
                              min_size(minima[4 * quarter + 2], minima[4 * quarter + 3]));
}

typedef struct {
    alignas(64) uint32_t at[TILE_HEADINGS][MAX_QUANTIZED_TERMS];
} Windows;

// The Viterbi recursion of robust_loss.h, for each box. As `total` is the minimum of both labels,
// the next miss costs the same whether it is added to `total` or to the cost of the last hit.
typedef struct {
    WideBytes total[TILE_HEADINGS][VECTORS_PER_TILE], miss[TILE_HEADINGS][VECTORS_PER_TILE];
} Sums;

__attribute__((always_inline)) static inline void
add_group(const QuantizedBounds *bounds, const Tile *tile, const Windows *windows, size_t first,
          bool are_discs, bool has_half_slope, Sums *sums) {
#pragma GCC unroll 8
    for (size_t i = first; i < first + TERM_GROUP_SIZE; i++) {
        const WideBytes miss_cost = bytes_repeat(bounds->miss_cost[i]);
        const WideBytes onset_cost = bytes_repeat(bounds->onset_cost[i]);
        for (size_t h = 0; h < TILE_HEADINGS; h++) {
            const uint8_t *window = tile->level->images + windows->at[h][i];
            const WideBytes inflated_dead_zone =
                bytes_repeat(tile->offsets[h].inflated_dead_zone[i]);
            for (size_t part = 0; part < VECTORS_PER_TILE; part++, window += sizeof(WideBytes)) {
                const WideBytes distances =
                    bytes_join_halves(bytes_load(window), bytes_load(window + TILE_BOXES));
                const WideBytes residuals =
                    bytes_subtract(are_discs ? ~distances : distances, inflated_dead_zone);
                const WideBytes costs =
                    has_half_slope ? bytes_mean(residuals, (WideBytes){}) : residuals;
                WideBytes *total = &sums->total[h][part];
                WideBytes *miss = &sums->miss[h][part];
                if (are_discs) {
                    *total = bytes_add(*total, bytes_min(costs, miss_cost));
                    continue;
                }
                *miss = bytes_add(bytes_min(*miss, bytes_add(*total, onset_cost)), miss_cost);
                *total = bytes_min(bytes_add(*total, costs), *miss);
            }
        }
    }
}

bool KERNEL(tile_compute_costs)(const QuantizedBounds *bounds, const Tile *tile,
                                TileCosts costs[TILE_HEADINGS]) {
    const Level *level = tile->level;
    const uint64_t reachable_boxes = level->reachable_boxes[tile->y * level->columns + tile->x];
    WideBytes start[VECTORS_PER_TILE] = {};
    if (reachable_boxes != UINT64_MAX)
        initialize_costs(reachable_boxes, start);
    Sums sums;
    memset(sums.miss, UINT8_MAX, sizeof sums.miss);
    Windows windows;
    for (size_t h = 0; h < TILE_HEADINGS; h++) {
        memcpy(sums.total[h], start, sizeof start);
        find_windows(tile, &tile->offsets[h], windows.at[h]);
    }
    const WideBytes above_limit = bytes_repeat(repeat_byte(tile->limit + 1U));
    for (size_t first = 0; first < bounds->count; first += TERM_GROUP_SIZE) {
        if (first < bounds->disc_count)
            add_group(bounds, tile, &windows, first, true, false, &sums);
        else if (bounds->has_half_slope)
            add_group(bounds, tile, &windows, first, false, true, &sums);
        else
            add_group(bounds, tile, &windows, first, false, false, &sums);
        WideBytes minima = sums.total[0][0];
        for (size_t h = 0; h < TILE_HEADINGS; h++)
            for (size_t part = 0; part < VECTORS_PER_TILE; part++)
                minima = bytes_min(minima, sums.total[h][part]);
        if (tile->limit < UINT8_MAX && bytes_all_zero(bytes_subtract(above_limit, minima)))
            return false;
    }
    for (size_t h = 0; h < TILE_HEADINGS; h++) {
        memcpy(costs[h].boxes, sums.total[h], sizeof sums.total[h]);
        find_quarters(&costs[h]);
    }
    return true;
}
