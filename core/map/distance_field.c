#include "core/map/distance_field.h"

#include <stdlib.h>

constexpr int MAX_DISTANCE_CELLS = UINT16_MAX / DISTANCE_STEPS_PER_CELL; // cells
constexpr int MAX_LEAF_CELLS = 16;

constexpr double LEAF_METRES = 0.05;
constexpr double NEAR_WALL_METRES = 0.24;
constexpr double SURFACE_DEPTH_METRES =
    0.3; // how deep inside a solid block a beam may appear to end

static const uint8_t *get_grid_row(const Grid *grid, int y) {
    return grid->cells + (size_t)y * (size_t)grid->width;
}

static void crop_to_known_cells(DistanceField *distance_field) {
    const Grid *grid = &distance_field->grid;
    int left = grid->width;
    int right = 0;
    int bottom = grid->height;
    int top = 0;
    for (int y = 0; y < grid->height; y++) {
        const uint8_t *row = get_grid_row(grid, y);
        int first = 0;
        int end = grid->width;
        while (first < end && row[first] == RELOCD_CELL_UNKNOWN)
            first++;
        if (first == end)
            continue;
        while (row[end - 1] == RELOCD_CELL_UNKNOWN)
            end--;
        left = first < left ? first : left;
        right = end > right ? end : right;
        bottom = y < bottom ? y : bottom;
        top = y + 1;
    }
    const int margin = DISTANCE_MARGIN_LEAVES * distance_field->leaf;
    distance_field->left = left - margin;
    distance_field->bottom = bottom - margin;
    distance_field->width = right - left + 2 * margin;
    distance_field->height = top - bottom + 2 * margin;
}

static bool is_occupied(const Grid *grid, int x, int y) {
    return x >= 0 && y >= 0 && x < grid->width && y < grid->height &&
           get_grid_row(grid, y)[x] == RELOCD_CELL_OCCUPIED;
}

// Hand-drawn maps fill their obstacles. No beam can end deep inside one, so those cells are no
// walls. The corners and edge midpoints of a square around the cell stand for all of it.
static bool is_interior_cell(const Grid *grid, int x, int y, int depth) {
    for (int dy = -depth; dy <= depth; dy += depth)
        for (int dx = -depth; dx <= depth; dx += depth)
            if (!is_occupied(grid, x + dx, y + dy))
                return false;
    // Between thin walls, those nine cells may be occupied by chance.
    return is_occupied(grid, x - 1, y) && is_occupied(grid, x + 1, y) &&
           is_occupied(grid, x, y - 1) && is_occupied(grid, x, y + 1);
}

static void mark_walls(const DistanceField *distance_field, int y, uint16_t *row) {
    const Grid *grid = &distance_field->grid;
    const int grid_y = y + distance_field->bottom;
    if (grid_y < 0 || grid_y >= grid->height)
        return;
    const int depth =
        (int)clamp(SURFACE_DEPTH_METRES / grid->resolution + 0.5, 1, MAX_DISTANCE_CELLS);
    const uint8_t *cells = get_grid_row(grid, grid_y);
    for (int x = 0; x < grid->width; x++)
        if (cells[x] == RELOCD_CELL_OCCUPIED && !is_interior_cell(grid, x, grid_y, depth))
            row[x - distance_field->left] = 0;
}

static void relax_row(uint16_t *row, const uint16_t *neighbour, size_t width) {
    for (size_t x = 0; x < width; x++)
        row[x] = neighbour[x] < row[x] ? (uint16_t)(neighbour[x] + 1) : row[x];
}

// Sets the distance in whole cells to the nearest wall in the same column.
static void transform_columns(DistanceField *distance_field) {
    const size_t width = (size_t)distance_field->width;
    uint16_t *row = distance_field->distances;
    for (int y = 0; y < distance_field->height; y++, row += width) {
        for (size_t x = 0; x < width; x++)
            row[x] = MAX_DISTANCE_CELLS;
        mark_walls(distance_field, y, row);
        if (y > 0)
            relax_row(row, row - width, width);
    }
    for (row -= width; row > distance_field->distances; row -= width)
        relax_row(row - width, row, width);
}

// The squared distance to one column's nearest wall, as a function of x.
typedef struct {
    double apex, height;
    double from; // where it becomes the lowest
} Parabola;

// Felzenszwalb and Huttenlocher's exact transform: the lower envelope of a row's parabolas.
static void transform_row(uint16_t *row, int width, Parabola *lower_envelope) {
    int count = 0;
    for (int x = 0; x < width; x++) {
        if (row[x] == MAX_DISTANCE_CELLS)
            continue;
        Parabola next = {x, square(row[x]), -INFINITY};
        for (; count > 0; count--) {
            const Parabola *last = &lower_envelope[count - 1];
            next.from =
                (next.height - last->height) / (2 * (x - last->apex)) + (x + last->apex) / 2;
            if (next.from > last->from)
                break;
        }
        lower_envelope[count++] = next;
    }
    for (int x = 0, k = 0; x < width; x++) {
        while (k + 1 < count && lower_envelope[k + 1].from <= x)
            k++;
        const double squared =
            count ? lower_envelope[k].height + square(x - lower_envelope[k].apex) : INFINITY;
        // Rounding down keeps neighbours within one cell of each other, which the bounds rely on.
        row[x] =
            (uint16_t)(min_double(sqrt(squared), MAX_DISTANCE_CELLS) * DISTANCE_STEPS_PER_CELL);
    }
}

static double compute_near_wall_fraction(const DistanceField *distance_field) {
    const Grid *grid = &distance_field->grid;
    const double near_distance =
        NEAR_WALL_METRES * distance_field->cells_per_metre * DISTANCE_STEPS_PER_CELL;
    size_t free_count = 0;
    size_t near_wall_count = 0;
    for (int y = 0; y < grid->height; y++) {
        const uint8_t *cells = get_grid_row(grid, y);
        for (int x = 0; x < grid->width; x++) {
            if (cells[x] != RELOCD_CELL_FREE)
                continue;
            free_count++;
            near_wall_count +=
                distance_field->distances[(y - distance_field->bottom) * distance_field->width + x -
                                          distance_field->left] < near_distance;
        }
    }
    return (double)near_wall_count / (double)free_count;
}

Status distance_field_init(const Context *context, DistanceField *distance_field,
                           const Grid *grid) {
    *distance_field = (DistanceField){
        .grid = *grid,
        .leaf = (int)clamp(LEAF_METRES / grid->resolution + 0.4, 1, MAX_LEAF_CELLS),
        .axis = {cos(grid->origin.theta), sin(grid->origin.theta)},
        .cells_per_metre = 1 / grid->resolution,
    };
    crop_to_known_cells(distance_field);
    distance_field->frame =
        pose_compose(grid->origin, (Pose){(distance_field->left + 0.5) * grid->resolution,
                                          (distance_field->bottom + 0.5) * grid->resolution, 0});
    const size_t width = (size_t)distance_field->width;
    if (width * (size_t)distance_field->height > INT32_MAX / 8)
        return RELOCD_TOO_LARGE; // kernels index with 32 bits

    Parabola *parabolas = context_allocate(context, width, sizeof *parabolas);
    distance_field->distances =
        parabolas ? context_allocate_zeroed(context, width * (size_t)distance_field->height,
                                            sizeof(uint16_t))
                  : nullptr;
    if (distance_field->distances) {
        transform_columns(distance_field);
        for (size_t y = 0; y < (size_t)distance_field->height; y++)
            transform_row(distance_field->distances + y * width, distance_field->width, parabolas);
        distance_field->near_wall_fraction = compute_near_wall_fraction(distance_field);
    }
    memory_free(parabolas);
    return distance_field->distances ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
}

void distance_field_free(DistanceField *distance_field) {
    memory_free(distance_field->distances);
    distance_field->distances = nullptr;
}

DistanceSample distance_field_sample(const DistanceField *distance_field, Point at) {
    const double x = clamp(at.x, 0, distance_field->width - 2);
    const double y = clamp(at.y, 0, distance_field->height - 2);
    const double u = x - (int)x;
    const double v = y - (int)y;
    const uint16_t *below =
        distance_field->distances + (size_t)y * (size_t)distance_field->width + (size_t)x;
    const uint16_t *above = below + distance_field->width;
    const double slope_below = below[1] - below[0];
    const double slope_above = above[1] - above[0];
    const double low = below[0] + u * slope_below;
    const double high = above[0] + u * slope_above;
    return (DistanceSample){
        (low + v * (high - low)) / DISTANCE_STEPS_PER_CELL,
        {(slope_below + v * (slope_above - slope_below)) / DISTANCE_STEPS_PER_CELL,
         (high - low) / DISTANCE_STEPS_PER_CELL}};
}
