#include "core/sim/world.h"

#include <stdlib.h>
#include <string.h>

// In metres.
constexpr double AISLE_WIDTH = 2.5;
constexpr double RACK_DEPTH = 1;
constexpr double RACK_LENGTH = 10;
constexpr double STOCK_SPACING = 3;

static uint8_t *get_cell(const Grid *grid, int column, int row) {
    return grid->cells + (size_t)row * (size_t)grid->width + (size_t)column;
}

// The first of `count` cells whose centre lies at or beyond `offset` cells from the origin.
static int first_cell(double offset, int count) {
    return (int)clamp(ceil(offset - 0.5), 0, count);
}

void sim_fill(Grid *grid, Bounds box, Cell cell) {
    const double scale = 1 / grid->resolution;
    const int left = first_cell((box.x.low - grid->origin.x) * scale, grid->width);
    const int right = first_cell((box.x.high - grid->origin.x) * scale, grid->width);
    const int bottom = first_cell((box.y.low - grid->origin.y) * scale, grid->height);
    const int top = first_cell((box.y.high - grid->origin.y) * scale, grid->height);
    for (int row = bottom; row < top && left < right; row++)
        memset(get_cell(grid, left, row), (int)cell, (size_t)(right - left));
}

Status sim_room(const Context *context, double width, double height, double resolution,
                Grid *grid) {
    const double columns = round(width / resolution);
    const double rows = round(height / resolution);
    if (!(resolution > 0 && columns >= 1 && rows >= 1))
        return RELOCD_IMPOSSIBLE;
    if ((columns + 2) * (rows + 2) > INT32_MAX)
        return RELOCD_TOO_LARGE;
    *grid = (Grid){.width = (int)columns + 2,
                   .height = (int)rows + 2,
                   .resolution = resolution,
                   .origin = {-resolution, -resolution, 0}};
    const size_t size = (size_t)grid->width * (size_t)grid->height;
    grid->cells = context_allocate(context, size, sizeof(Cell));
    if (!grid->cells)
        return RELOCD_OUT_OF_MEMORY;
    memset(grid->cells, RELOCD_CELL_OCCUPIED, size);
    sim_fill(grid, (Bounds){{0, columns * resolution}, {0, rows * resolution}}, RELOCD_CELL_FREE);
    return RELOCD_OK;
}

void relocd_grid_free(Grid *grid) {
    memory_free(grid->cells);
    *grid = (Grid){};
}

// A laser maps only the surface of a solid object.
static void add_solid(Grid *grid, double x, double y, double width, double height) {
    const double thickness = grid->resolution;
    sim_fill(grid, (Bounds){{x, x + width}, {y, y + height}}, RELOCD_CELL_OCCUPIED);
    sim_fill(
        grid,
        (Bounds){{x + thickness, x + width - thickness}, {y + thickness, y + height - thickness}},
        RELOCD_CELL_UNKNOWN);
}

static void add_racks(Grid *grid, double width, double height) {
    const double length = min_double(RACK_LENGTH, height - 2 * AISLE_WIDTH);
    if (length < RACK_DEPTH)
        return;
    const int columns = (int)(width / (RACK_DEPTH + AISLE_WIDTH));
    const int rows = (int)((height - AISLE_WIDTH) / (length + AISLE_WIDTH));
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            add_solid(grid, AISLE_WIDTH + column * (RACK_DEPTH + AISLE_WIDTH),
                      AISLE_WIDTH + row * (length + AISLE_WIDTH), RACK_DEPTH, length);
}

static void add_stock(Grid *grid, Bounds area, Random *random) {
    const int columns = (int)((area.x.high - area.x.low) / STOCK_SPACING);
    const int rows = (int)((area.y.high - area.y.low) / STOCK_SPACING);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            if (random_unit(random) < 0.3)
                continue;
            const double width = random_between(random, 0.4, 1.8);
            const double height = random_between(random, 0.4, 1.8);
            const double x =
                column * STOCK_SPACING + random_between(random, 0, STOCK_SPACING - width);
            const double y =
                row * STOCK_SPACING + random_between(random, 0, STOCK_SPACING - height);
            add_solid(grid, area.x.low + x, area.y.low + y, width, height);
        }
    }
}

Status sim_warehouse(const Context *context, double width, double height, double resolution,
                     uint64_t seed, Grid *grid) {
    const Status status = sim_room(context, width, height, resolution, grid);
    if (status != RELOCD_OK)
        return status;
    Random random = random_seeded(seed);
    add_racks(grid, width / 2, height);
    add_stock(grid, (Bounds){{width / 2 + 1, width}, {0, height}}, &random);
    return RELOCD_OK;
}

void sim_landmarks(Bounds bounds, Random *random, Landmark *landmarks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double x = random_between(random, bounds.x.low, bounds.x.high);
        const double y = random_between(random, bounds.y.low, bounds.y.high);
        landmarks[i] = (Landmark){.position = {x, y}};
    }
}

static bool is_clear(const Grid *grid, Point at, double radius) {
    if (at.x < radius || at.y < radius || at.x + radius >= grid->width ||
        at.y + radius >= grid->height)
        return false;
    for (int row = (int)(at.y - radius); row <= (int)(at.y + radius); row++)
        for (int column = (int)(at.x - radius); column <= (int)(at.x + radius); column++)
            if (*get_cell(grid, column, row) != RELOCD_CELL_FREE)
                return false;
    return true;
}

bool sim_free_pose(const Grid *grid, double clearance, Random *random, Pose *pose) {
    enum { MAX_ATTEMPTS = 100000 };
    for (int i = 0; i < MAX_ATTEMPTS; i++) {
        const double x = random_between(random, 0, grid->width);
        const double y = random_between(random, 0, grid->height);
        if (is_clear(grid, (Point){x, y}, clearance / grid->resolution)) {
            const double theta = random_between(random, -PI, PI);
            *pose = pose_compose(grid->origin,
                                 (Pose){x * grid->resolution, y * grid->resolution, theta});
            return true;
        }
    }
    return false;
}
