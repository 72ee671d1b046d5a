#include "core/map/pyramid.h"

#include <stdlib.h>
#include <string.h>

static_assert((DISTANCE_MARGIN_LEAVES - 1) * PYRAMID_STEPS >= UINT8_MAX,
              "everything off the terrain must be as far from a wall as a byte can say");

// More phases put a sample nearer to each term, which tightens the bounds but fills the cache.
static const int PHASES[PYRAMID_LEVELS] = {1, 2, 2, 2, 2, 4};

// The distance from free space within which a cell is reachable, rounded to boxes of this level.
constexpr double REACHABLE_METRES = 0.4;
constexpr int REACHABLE_LEVEL = 2;

static void fill_image(const Level *level, const DistanceField *distance_field, int phase_x,
                       int phase_y) {
    const int step = level->side / level->phases;
    const unsigned unit = (unsigned)distance_field->leaf * DISTANCE_STEPS_PER_CELL / PYRAMID_STEPS;
    uint8_t *image =
        level->images + (size_t)(phase_y * level->phases + phase_x) * (size_t)level->image_bytes;
    for (int column = 0; column < level->columns; column++) {
        const int first_x = column * TILE_SIDE * level->side + phase_x * step;
        uint8_t *row = image + (size_t)(column + 1) * (size_t)level->strip_bytes +
                       (size_t)TILE_SIDE * STRIP_WIDTH;
        for (int y = phase_y * step; y < distance_field->height;
             y += level->side, row += STRIP_WIDTH) {
            const uint16_t *from =
                distance_field->distances + (size_t)y * (size_t)distance_field->width;
            for (int i = 0, x = first_x; i < TILE_SIDE && x < distance_field->width;
                 i++, x += level->side)
                row[i] = from[x] < unit * UINT8_MAX ? (uint8_t)(from[x] / unit) : UINT8_MAX;
            memcpy(row - level->strip_bytes + TILE_SIDE, row, TILE_SIDE);
        }
    }
}

static void mark_box(const Level *level, int x, int y) {
    level->reachable_boxes[y / TILE_SIDE * level->columns + x / TILE_SIDE] |=
        UINT64_C(1) << (unsigned)(y % TILE_SIDE * TILE_SIDE + x % TILE_SIDE);
}

// Marks the boxes of `level` that are near a box with a free cell. The margin of the distance field
// keeps them within the level.
static void mark_near_free_cells(const Level *level, const DistanceField *distance_field) {
    const Grid *grid = &distance_field->grid;
    const int radius = (int)clamp(round(REACHABLE_METRES / (level->side * grid->resolution)), 0, 8);
    const uint8_t *cell = grid->cells;
    for (int y = 0; y < grid->height; y++) {
        const int row = (y - distance_field->bottom) / level->side;
        int next_x = 0;       // the first cell of the next box
        int last_column = -1; // that this row of cells has marked
        for (int x = 0; x < grid->width; x++, cell++) {
            if (*cell != RELOCD_CELL_FREE || x < next_x)
                continue;
            const int column = (x - distance_field->left) / level->side;
            next_x = (column + 1) * level->side + distance_field->left;
            for (int c = last_column >= column - radius ? last_column + 1 : column - radius;
                 c <= column + radius; c++)
                for (int r = row - radius; r <= row + radius; r++)
                    mark_box(level, c, r);
            last_column = column + radius;
        }
    }
}

// Marks the boxes of `level` that overlap a marked box of `source`, which is adjacent to it.
static void mark_overlapping(const Level *level, const Level *source) {
    for (int tile = 0; tile < source->rows * source->columns; tile++) {
        for (uint64_t bits = source->reachable_boxes[tile]; bits; bits &= bits - 1) {
            const int box = __builtin_ctzll(bits);
            const int x = tile % source->columns * TILE_SIDE + box % TILE_SIDE;
            const int y = tile / source->columns * TILE_SIDE + box / TILE_SIDE;
            if (level->side > source->side)
                mark_box(level, x / 2, y / 2);
            else
                for (int child = 0; child < 4; child++)
                    mark_box(level, 2 * x + child % 2, 2 * y + child / 2);
        }
    }
}

static void mark_reachable_boxes(Pyramid *pyramid, const DistanceField *distance_field) {
    const Level *levels = pyramid->levels;
    mark_near_free_cells(&levels[REACHABLE_LEVEL], distance_field);
    for (int l = REACHABLE_LEVEL - 1; l >= 0; l--)
        mark_overlapping(&levels[l], &levels[l + 1]);
    for (int l = REACHABLE_LEVEL + 1; l < PYRAMID_LEVELS; l++)
        mark_overlapping(&levels[l], &levels[l - 1]);
    const Grid *grid = &distance_field->grid;
    const Interval x = {-distance_field->left, grid->width - distance_field->left};
    const Interval y = {-distance_field->bottom, grid->height - distance_field->bottom};
    pyramid->grid_bounds =
        (Bounds){{max_double(x.low, 0) - 0.5, min_double(x.high, distance_field->width) - 0.5},
                 {max_double(y.low, 0) - 0.5, min_double(y.high, distance_field->height) - 0.5}};
}

Status pyramid_init(const Context *context, Pyramid *pyramid, const DistanceField *distance_field) {
    *pyramid = (Pyramid){};
    for (int l = 0; l < PYRAMID_LEVELS; l++) {
        Level *level = &pyramid->levels[l];
        level->side = distance_field->leaf * (int)(1U << (unsigned)l);
        level->phases = PHASES[l];
        level->columns = (distance_field->width - 1) / (TILE_SIDE * level->side) + 1;
        level->rows = (distance_field->height - 1) / (TILE_SIDE * level->side) + 1;
        level->strip_bytes = (level->rows + 2) * TILE_SIDE * STRIP_WIDTH;
        level->image_bytes = (level->columns + 2) * level->strip_bytes;

        // A window that starts in mid-row is read up to half a row past its end.
        const size_t bytes =
            (size_t)(level->phases * level->phases) * (size_t)level->image_bytes + TILE_BOXES;
        const size_t tiles = (size_t)level->columns * (size_t)level->rows;
        level->images = context_allocate_aligned(context, bytes, 1, TILE_BOXES);
        level->reachable_boxes =
            context_allocate_zeroed(context, tiles, sizeof *level->reachable_boxes);
        if (!level->images || !level->reachable_boxes)
            return RELOCD_OUT_OF_MEMORY;
        pyramid->bytes += bytes + tiles * sizeof *level->reachable_boxes;

        memset(level->images, UINT8_MAX, bytes);
        for (int phase = 0; phase < level->phases * level->phases; phase++)
            fill_image(level, distance_field, phase % level->phases, phase / level->phases);
    }
    mark_reachable_boxes(pyramid, distance_field);
    return RELOCD_OK;
}

void pyramid_free(Pyramid *pyramid) {
    for (int l = 0; l < PYRAMID_LEVELS; l++) {
        memory_free(pyramid->levels[l].images);
        memory_free(pyramid->levels[l].reachable_boxes);
    }
}
