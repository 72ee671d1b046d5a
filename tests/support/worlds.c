#include "tests/support/worlds.h"

#include "core/sim/world.h"

#include <stdlib.h>

static void require(bool condition) {
    if (!condition)
        abort();
}

void simulate_scan(ScanFixture *fixture, const Map *map, Pose pose, double field_of_view,
                   Random *random) {
    ScannerConfig scanner = relocd_get_default_scanner_config();
    scanner.beam_count = 180;
    scanner.field_of_view = field_of_view;
    fixture->scan = sim_scan(&map->grid_layer->grid, pose, &scanner, random, fixture->ranges);
    fixture->perception = (Perception){.scan_count = 1, .scans = &fixture->scan};
}

Map *create_grid_map(Grid grid) {
    Map *map = nullptr;
    require(relocd_map_create(nullptr, &(relocd_map_layers){.grid = &grid}, &map) == RELOCD_OK);
    relocd_grid_free(&grid);
    return map;
}

Map *create_landmark_map(const Landmark *landmarks, size_t count) {
    const relocd_map_layers layers = {.landmarks = landmarks, .landmark_count = count};
    Map *map = nullptr;
    require(relocd_map_create(nullptr, &layers, &map) == RELOCD_OK);
    return map;
}

Map *create_room_map(double width, double height) {
    Grid grid;
    require(sim_room(TEST_CONTEXT, width, height, 0.05, &grid) == RELOCD_OK);
    return create_grid_map(grid);
}

Map *create_warehouse_map(double width, double height, uint64_t seed) {
    Grid grid;
    require(sim_warehouse(TEST_CONTEXT, width, height, 0.05, seed, &grid) == RELOCD_OK);
    return create_grid_map(grid);
}

Map *create_cluttered_map(double width, double height, double resolution, Pose frame,
                          Random *random) {
    Grid grid;
    require(sim_room(TEST_CONTEXT, width, height, resolution, &grid) == RELOCD_OK);
    for (int i = 0; i < 2 + (int)(width * height / 8); i++) {
        const double x = random_between(random, 0, width);
        const double y = random_between(random, 0, height);
        const double box_width = random_between(random, 0.1, 0.9);
        sim_fill(&grid, (Bounds){{x, x + box_width}, {y, y + 1 - box_width}}, RELOCD_CELL_OCCUPIED);
    }
    sim_fill(&grid, (Bounds){{-1, 0.4}, {-1, 0.8}}, RELOCD_CELL_UNKNOWN);
    grid.origin = pose_compose(frame, grid.origin);
    return create_grid_map(grid);
}

Pose draw_free_pose(const Map *map, Random *random) {
    Pose pose;
    require(sim_free_pose(&map->grid_layer->grid, 0.3, random, &pose));
    return pose;
}

void limit_scan_range(ScanFixture *fixture, double range_max) {
    for (size_t i = 0; i < fixture->scan.range_count; i++)
        fixture->ranges[i] = fixture->ranges[i] < range_max ? fixture->ranges[i] : NAN;
}
