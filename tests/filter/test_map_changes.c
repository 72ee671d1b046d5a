// A belief whose map is replaced.
#include "core/sim/world.h"
#include "tests/filter/tracking.h"

// A hall with three aisles along x, from 5 to 25 m, and a box at each end. The map is shifted by
// `offset` along them.
static Map *create_hall_map(double offset, bool has_far_box) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 30, 12, 0.05, &grid));
    sim_fill(&grid, (Bounds){{5, 25}, {3, 4.5}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{5, 25}, {7.5, 9}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{29, 30}, {4, 6}}, RELOCD_CELL_OCCUPIED);
    if (has_far_box)
        sim_fill(&grid, (Bounds){{0, 1}, {0, 1}}, RELOCD_CELL_OCCUPIED);
    grid.origin.x += offset;
    return create_grid_map(grid);
}

static Belief start_in_aisle(Robot *robot, const Map *map) {
    Belief belief = start_at(robot, map, (Pose){14, 6, 0});
    robot->scanner.range_max = 5;
    drive_robot(&belief, robot, 0.1, 3);
    assert_localized(&belief, robot->truth);
    return belief;
}

static void test_distant_edit_keeps_status(void **) {
    Map *map = create_hall_map(0, true);
    Map *edited = create_hall_map(0, false);
    Robot robot;
    Belief belief = start_in_aisle(&robot, map);
    change_map(&belief, edited, true);
    assert_localized(&belief, robot.truth);
    robot.map = edited;
    const DriveResult result = drive_robot(&belief, &robot, 0.1, 10);
    assert_close(result.localized_fraction, 1, 0);
    assert_int_equal(result.search_count, 0);
    // Another floor may look the same around another pose.
    change_map(&belief, edited, false);
    assert_close(drive_robot(&belief, &robot, 0.1, 3).localized_fraction, 0, 0);
    belief_free(&belief);
    relocd_map_destroy(edited);
    relocd_map_destroy(map);
}

static void test_shifted_frame_is_doubted_until_seen(void **) {
    Map *map = create_hall_map(0, true);
    Map *shifted = create_hall_map(2, true);
    Robot robot;
    Belief belief = start_in_aisle(&robot, map);
    change_map(&belief, shifted, true);
    assert_int_equal(belief.state.summary.status, RELOCD_AMBIGUOUS);
    robot.map = shifted;
    robot.truth.x += 2;
    assert_close(drive_robot(&belief, &robot, 0.25, 16).localized_fraction, 0, 0);
    drive_robot(&belief, &robot, 0.25, 44);
    assert_localized(&belief, robot.truth);
    belief_free(&belief);
    relocd_map_destroy(shifted);
    relocd_map_destroy(map);
}

static void test_transform_follows_shifted_frame(void **) {
    Map *map = create_hall_map(0, true);
    Map *shifted = create_hall_map(2, true);
    for (int is_map_first = 0; is_map_first < 2; is_map_first++) {
        Robot robot;
        Belief belief = start_in_aisle(&robot, map);
        if (is_map_first)
            change_map(&belief, shifted, true);
        Belief moved;
        assert_ok(belief_transform(TEST_CONTEXT, &belief, (Pose){2, 0, 0}, &moved));
        if (!is_map_first)
            change_map(&moved, shifted, true);
        robot.map = shifted;
        robot.truth.x += 2;
        assert_close(drive_robot(&moved, &robot, 0.1, 3).localized_fraction, 1, 0);
        belief_free(&moved);
        belief_free(&belief);
    }
    relocd_map_destroy(shifted);
    relocd_map_destroy(map);
}

static void test_other_floor_is_searched(void **) {
    Map *map = create_asymmetric_map();
    Map *other_floor = create_warehouse_map(16, 10, 1);
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){2, 4, 0});
    drive_robot(&belief, &robot, 0.3, 3);
    change_map(&belief, map, false);
    apply_update(&belief, map, (BeliefUpdate){.odometry = &robot.odometry});
    assert_int_equal(belief.state.summary.status, RELOCD_AMBIGUOUS);
    update_from_robot(&belief, &robot);
    assert_localized(&belief, robot.truth);

    robot_init(&robot, other_floor, 4);
    change_map(&belief, other_floor, false);
    apply_update(&belief, other_floor, (BeliefUpdate){.odometry_reset = true});
    assert_int_equal(belief.state.summary.status, RELOCD_AMBIGUOUS);
    drive_robot(&belief, &robot, 0.4, 15);
    assert_localized(&belief, robot.truth);
    belief_free(&belief);
    relocd_map_destroy(other_floor);
    relocd_map_destroy(map);
}

static void test_floor_that_shares_only_corner_is_lost(void **) {
    Map *small = create_room_map(6, 4);
    Map *large = create_room_map(12, 9);
    Robot robot;
    Belief belief = start_at(&robot, small, (Pose){2, 1.5, 0.3});
    drive_robot(&belief, &robot, 0.2, 3);
    assert_localized(&belief, robot.truth);
    change_map(&belief, large, false);
    apply_update(&belief, large, (BeliefUpdate){.perception = robot_perceive(&robot)});
    assert_int_equal(belief.state.summary.status, RELOCD_LOST);
    belief_free(&belief);

    belief = start_at(&robot, small, (Pose){100, 100, 0});
    assert_int_equal(belief.state.summary.status, RELOCD_LOST);
    belief_free(&belief);
    relocd_map_destroy(small);
    relocd_map_destroy(large);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_distant_edit_keeps_status),
        cmocka_unit_test(test_shifted_frame_is_doubted_until_seen),
        cmocka_unit_test(test_transform_follows_shifted_frame),
        cmocka_unit_test(test_other_floor_is_searched),
        cmocka_unit_test(test_floor_that_shares_only_corner_is_lost),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
