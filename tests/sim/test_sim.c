#include "core/sim/scanner.h"
#include "core/sim/world.h"
#include "tests/support/contexts.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

static double to_wall(double at, double direction, double side) {
    return ((direction > 0 ? side : 0) - at) / direction;
}

static void ranges_in_a_turned_room_match_the_closed_form(void **) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 6, 4, 0.1, &grid));
    const Pose room = {500000, -30, 0.7};
    grid.origin = pose_compose(room, grid.origin);
    const ScannerConfig config = {
        .mount = {0.2, 0.1, 1}, .beam_count = 90, .field_of_view = 5, .range_max = 4};
    Random random = random_seeded(1);
    for (int trial = 0; trial < 50; trial++) {
        Pose pose;
        double ranges[90];
        assert_true(sim_free_pose(&grid, 0.3, &random, &pose));
        const Scan scan = sim_scan(&grid, pose, &config, &random, ranges);
        const Pose eye = pose_between(room, pose_compose(pose, scan.mount));
        for (size_t i = 0; i < scan.range_count; i++) {
            const double angle = eye.theta + scan.angle_min + (double)i * scan.angle_increment;
            const double exact =
                min_double(to_wall(eye.x, cos(angle), 6), to_wall(eye.y, sin(angle), 4));
            assert_true(exact > config.range_max ? isnan(ranges[i])
                                                 : fabs(ranges[i] - exact) < 1e-6);
        }
    }
    relocd_grid_free(&grid);
}

static void a_ray_may_start_outside_the_grid(void **) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 6, 4, 0.1, &grid));
    assert_close(sim_cast(&grid, (Pose){-3, 2, 0}, 30), 2.9, 1e-9);
    assert_true(isnan(sim_cast(&grid, (Pose){-3, 2, PI}, 30)));
    assert_true(isnan(sim_cast(&grid, (Pose){-3, 9, 0}, 30)));
    relocd_grid_free(&grid);
}

static void a_seed_changes_the_stock_but_not_the_aisles(void **) {
    Grid grids[3];
    for (uint64_t i = 0; i < 3; i++)
        assert_ok(sim_warehouse(TEST_CONTEXT, 30, 20, 0.1, i / 2, &grids[i]));
    const size_t width = (size_t)grids[0].width;
    const size_t size = width * (size_t)grids[0].height;
    assert_memory_equal(grids[0].cells, grids[1].cells, size);
    assert_true(memcmp(grids[0].cells, grids[2].cells, size) != 0);
    for (size_t row = 0; row < size; row += width)
        assert_memory_equal(grids[0].cells + row, grids[2].cells + row, width / 2);
    for (int i = 0; i < 3; i++)
        relocd_grid_free(&grids[i]);
}

static void only_landmarks_in_view_are_observed(void **) {
    const Landmark landmarks[] = {{{1, 0}, "behind"}, {{-2, 5}, "seen"}, {{1, 9}, "far"}};
    const ScannerConfig config = {.field_of_view = PI, .range_max = 6};
    Random random = random_seeded(1);
    Observation fixture[3];
    assert_int_equal(
        sim_observations(landmarks, 3, (Pose){1, 1, PI / 2}, &config, &random, fixture), 1);
    assert_string_equal(fixture[0].id, "seen");
    assert_close(fixture[0].range, 5, 1e-12);
    assert_close(fixture[0].bearing, atan2(3, 4), 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_in_a_turned_room_match_the_closed_form),
        cmocka_unit_test(a_ray_may_start_outside_the_grid),
        cmocka_unit_test(a_seed_changes_the_stock_but_not_the_aisles),
        cmocka_unit_test(only_landmarks_in_view_are_observed)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
