#include "core/map/distance_field.h"
#include "core/map/landmark_index.h"
#include "core/sim/world.h"
#include "tests/support/contexts.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

#include <stdlib.h>

static void distances_match_brute_force(void **) {
    constexpr int WIDTH = 40;
    constexpr int HEIGHT = 30;
    Random random = random_seeded(1);
    Grid grid = {WIDTH, HEIGHT, 0.05, {0, 0, 0}, context_allocate(TEST_CONTEXT, WIDTH, HEIGHT)};
    assert_non_null(grid.cells);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        grid.cells[i] = random_unit(&random) < 0.02 ? RELOCD_CELL_OCCUPIED : RELOCD_CELL_FREE;
    Map *map = create_grid_map(grid);
    const DistanceField *distance_field = &map->grid_layer->distance_field;
    for (int y = -20; y < HEIGHT + 20; y++) {
        for (int x = -20; x < WIDTH + 20; x++) {
            double nearest = INFINITY;
            for (int row = 0; row < HEIGHT; row++)
                for (int column = 0; column < WIDTH; column++)
                    if (map->grid_layer->grid.cells[row * WIDTH + column] == RELOCD_CELL_OCCUPIED)
                        nearest = min_double(nearest, square(column - x) + square(row - y));
            const Point at = {x - distance_field->left, y - distance_field->bottom};
            assert_close(distance_field_sample(distance_field, at).distance, sqrt(nearest),
                         1.0 / DISTANCE_STEPS_PER_CELL);
        }
    }
    relocd_map_destroy(map);
}

static void the_inside_of_a_solid_block_is_no_wall(void **) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 6, 6, 0.05, &grid));
    sim_fill(&grid, (Bounds){{2, 4}, {2, 4}}, RELOCD_CELL_OCCUPIED);
    Map *map = create_grid_map(grid);
    const Pose middle = distance_field_to_local(&map->grid_layer->distance_field, (Pose){3, 3, 0});
    assert_close(
        distance_field_sample(&map->grid_layer->distance_field, (Point){middle.x, middle.y})
                .distance *
            0.05,
        0.7, 0.05); // the outer 0.3 m of the block are wall
    relocd_map_destroy(map);
}

static void unknown_space_around_a_map_costs_only_its_cells(void **) {
    size_t prepared_bytes[2];
    for (int i = 0; i < 2; i++) {
        const int side = i ? 2000 : 100;
        const size_t cells = (size_t)side * (size_t)side;
        Grid grid = {side, side, 0.05, {0, 0, 0}, context_allocate_zeroed(TEST_CONTEXT, cells, 1)};
        assert_non_null(grid.cells);
        sim_fill(&grid, (Bounds){{1, 4}, {1, 4}}, RELOCD_CELL_FREE);
        Map *map = create_grid_map(grid);
        prepared_bytes[i] = map->memory_bytes - cells;
        relocd_map_destroy(map);
    }
    assert_int_equal(prepared_bytes[0], prepared_bytes[1]);
}

typedef struct {
    Point centre;
    double nearest;
} Query;

static double note_nearest(void *user_data, Candidates found) {
    Query *query = user_data;
    for (size_t i = 0; i < found.count; i++)
        query->nearest = min_double(query->nearest, hypot(found.items[i].at.x - query->centre.x,
                                                          found.items[i].at.y - query->centre.y));
    return query->nearest;
}

static void the_index_finds_landmarks_by_position_and_id(void **) {
    constexpr int COUNT = 700;
    static Landmark landmarks[COUNT];
    static const char *const ids[] = {"b", "a", nullptr, "ab", "a"};
    Random random = random_seeded(2);
    sim_landmarks((Bounds){{0, 50}, {0, 20}}, &random, landmarks, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        landmarks[i].id = ids[i % 5];
        landmarks[i].position.x = i % 3 ? landmarks[i].position.x : 7; // many ties
    }
    Map *map = create_landmark_map(landmarks, COUNT);
    for (int trial = 0; trial < 300; trial++) {
        Query query = {{random_between(&random, -10, 60), random_between(&random, -10, 30)},
                       INFINITY};
        landmark_index_search(map->landmark_layer->index, query.centre, INFINITY, note_nearest,
                              &query);
        double nearest = INFINITY;
        for (size_t i = 0; i < COUNT; i++)
            nearest = min_double(nearest, hypot(landmarks[i].position.x - query.centre.x,
                                                landmarks[i].position.y - query.centre.y));
        assert_close(query.nearest, nearest, 0);
    }
    assert_int_equal(landmark_index_find_by_id(map->landmark_layer->index, "a").count,
                     2 * COUNT / 5);
    assert_int_equal(landmark_index_find_by_id(map->landmark_layer->index, "ab").count, COUNT / 5);
    assert_int_equal(landmark_index_find_by_id(map->landmark_layer->index, "c").count, 0);
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_match_brute_force),
        cmocka_unit_test(the_inside_of_a_solid_block_is_no_wall),
        cmocka_unit_test(unknown_space_around_a_map_costs_only_its_cells),
        cmocka_unit_test(the_index_finds_landmarks_by_position_and_id),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
