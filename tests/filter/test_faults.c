// Failing scanners and odometry.
#include "core/sim/world.h"
#include "tests/filter/tracking.h"

static uint32_t get_alert_bit(relocd_alert alert) {
    return 1U << (unsigned)alert;
}

static Belief start_driving(Robot *robot, const Map *map) {
    Belief belief = start_at(robot, map, (Pose){1, 3.5, 0});
    assert_int_equal(drive_robot(&belief, robot, 0.1, 10).alerts, 0);
    return belief;
}

typedef enum { NO_RETURNS, COVERED, REPEATED, SCANNER_FAULT_COUNT } ScannerFault;

static void test_faulty_scans_apply_only_motion(void **) {
    Map *map = create_asymmetric_map();
    for (ScannerFault fault = 0; fault < SCANNER_FAULT_COUNT; fault++) {
        Robot robot;
        Belief belief = start_driving(&robot, map);
        const BeliefUpdate update = {.odometry = &robot.odometry, .perception = &robot.perception};
        for (int i = 0; i < 60; i++) {
            robot_move(&robot, (Pose){0.1, 0, 0});
            for (size_t k = 0; fault != REPEATED && k < robot.scan.range_count; k++)
                robot.ranges[k] =
                    fault == COVERED ? random_between(&robot.random, 0.07, 0.09) : NAN;
            assert_false(apply_update(&belief, map, update).perceived);
            assert_no_false_positive(&belief, robot.truth);
            assert_true(is_pose_covered(&belief, robot.truth));
        }
        assert_int_equal(belief.state.summary.alerts,
                         get_alert_bit(fault == REPEATED ? RELOCD_ALERT_SCAN_REPEATED
                                                         : RELOCD_ALERT_SCANNER_BLOCKED));
        assert_int_equal(belief.state.summary.status, RELOCD_AMBIGUOUS);
        assert_int_equal(drive_robot(&belief, &robot, 0.1, 2).alerts, 0);
        assert_localized(&belief, robot.truth);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_blocked_scanner_leaves_other_in_use(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    Belief belief = start_driving(&robot, map);
    for (int i = 0; i < 60; i++) {
        robot_move(&robot, (Pose){0.1, 0, 0});
        const Scan scans[] = {
            {.angle_increment = 1, .ranges = (double[]){0.1, 0.1, 0.1}, .range_count = 3},
            *robot_perceive(&robot)->scans};
        apply_update(&belief, map,
                     (BeliefUpdate){.odometry = &robot.odometry,
                                    .perception = &(Perception){.scans = scans, .scan_count = 2}});
        assert_localized(&belief, robot.truth);
        assert_int_equal(belief.state.summary.alerts, get_alert_bit(RELOCD_ALERT_SCANNER_BLOCKED));
    }
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_empty_observations_apply_motion(void **) {
    Map *map = create_landmark_map((Landmark[]){{{0, 0}, "a"}, {{6, 0}, "b"}}, 2);
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){1, 1, PI / 2});
    const BeliefUpdate update = {.delta = &(Pose){0.5, 0, 0}, .perception = &(Perception){}};
    assert_false(apply_update(&belief, map, update).perceived);
    assert_close(get_position_error(&belief, (Pose){1, 1.5, 0}), 0, 1e-9);
    assert_int_equal(belief.state.summary.alerts, 0);
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_odometry_jump_is_ignored(void **) {
    enum { RESTART, RESTART_BETWEEN_SCANS, JUMP, CASE_COUNT };
    Map *map = create_asymmetric_map();
    for (int index = 0; index < CASE_COUNT; index++) {
        Robot robot;
        Belief belief = start_driving(&robot, map);
        drive_robot(&belief, &robot, 0.1, 20);
        robot.odometry = index == JUMP ? (Pose){7, -3, 1} : (Pose){};
        if (index == RESTART_BETWEEN_SCANS)
            apply_update(&belief, map, (BeliefUpdate){.odometry = &robot.odometry});
        const DriveResult result = drive_robot(&belief, &robot, 0.1, 4);
        assert_int_equal(result.alerts, get_alert_bit(RELOCD_ALERT_ODOMETRY_JUMP));
        assert_int_equal(result.search_count, 0);
        assert_close(result.localized_fraction, 1, 0);
        drive_robot(&belief, &robot, 0.1, 10);
        assert_int_equal(belief.state.summary.alerts, 0);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_long_gap_between_updates_is_no_jump(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    Belief belief = start_driving(&robot, map);
    assert_int_equal(drive_robot(&belief, &robot, 5, 1).alerts, 0);
    assert_localized(&belief, robot.truth);
    belief_free(&belief);
    relocd_map_destroy(map);
}

// Drives 1 m from `start`, spins the wheels for 3 m, and drives on. Frees `map`.
static void assert_stall_is_detected(Map *map, Pose start) {
    Robot robot;
    Belief belief = start_at(&robot, map, start);
    robot.scanner.beam_count = ROBOT_MAX_BEAMS;
    robot.scanner.field_of_view = PI;
    drive_robot(&belief, &robot, 0.1, 10);
    for (int i = 0; i < 100; i++) {
        robot.odometry = pose_compose(robot.odometry, (Pose){0.03, 0, 0});
        update_from_robot(&belief, &robot);
        assert_close(get_position_error(&belief, robot.truth), 0, 0.2);
    }
    assert_int_equal(belief.state.summary.alerts, get_alert_bit(RELOCD_ALERT_ODOMETRY_MISMATCH));
    assert_close(drive_robot(&belief, &robot, 0.1, 20).rms_error, 0, 0.1);
    assert_localized(&belief, robot.truth);
    assert_int_equal(belief.state.summary.alerts, 0);
    belief_free(&belief);
    relocd_map_destroy(map);
}

// Only the far end wall shows that the robot does not move.
static void test_spinning_wheels_in_corridor_do_not_move_pose(void **) {
    assert_stall_is_detected(create_room_map(40, 3), (Pose){22, 1.5, 0});
}

// Only 0.4 m of each rack's end shows it, beyond a cross aisle.
static void test_spinning_wheels_between_racks_do_not_move_pose(void **) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 70, 7, 0.05, &grid));
    for (int side = 0; side < 2; side++) {
        const Interval y = {5.0 * side, 5.0 * side + 2};
        sim_fill(&grid, (Bounds){{0, 29}, y}, RELOCD_CELL_OCCUPIED);
        sim_fill(&grid, (Bounds){{31.5, 70}, y}, RELOCD_CELL_OCCUPIED);
    }
    assert_stall_is_detected(create_grid_map(grid), (Pose){19, 3.5, 0});
}

static void test_single_reversal_raises_no_alert(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    Belief belief = start_driving(&robot, map);
    drive_robot(&belief, &robot, 0.4, 5);
    robot.truth = pose_compose(robot.truth, (Pose){-0.8, 0, 0}); // odometry reports 0.4 m ahead
    const DriveResult result = drive_robot(&belief, &robot, 0.4, 4);
    assert_int_equal(result.search_count, 0);
    assert_int_equal(result.alerts, 0);
    assert_close(result.localized_fraction, 1, 0);
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_wrong_mount_is_never_localized_for_long(void **) {
    Map *map = create_asymmetric_map();
    for (int quarter_turns = 1; quarter_turns <= 2; quarter_turns++) {
        Robot robot;
        robot_init(&robot, map, 1);
        robot.truth = (Pose){1, 3.5, 0};
        robot.unreported_mount = (Pose){0, 0, quarter_turns * PI / 2};
        Belief belief = start_from_perception(&robot);
        for (int i = 0; i < 60; i++) {
            robot_move(&robot, (Pose){0.1, 0, 0});
            update_from_robot(&belief, &robot);
            if (i < 20)
                continue;
            assert_int_not_equal(belief.state.summary.status, RELOCD_LOCALIZED);
            assert_true(has_alert(&belief, RELOCD_ALERT_ODOMETRY_MISMATCH));
        }
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_faulty_scans_apply_only_motion),
        cmocka_unit_test(test_blocked_scanner_leaves_other_in_use),
        cmocka_unit_test(test_empty_observations_apply_motion),
        cmocka_unit_test(test_odometry_jump_is_ignored),
        cmocka_unit_test(test_long_gap_between_updates_is_no_jump),
        cmocka_unit_test(test_spinning_wheels_in_corridor_do_not_move_pose),
        cmocka_unit_test(test_spinning_wheels_between_racks_do_not_move_pose),
        cmocka_unit_test(test_single_reversal_raises_no_alert),
        cmocka_unit_test(test_wrong_mount_is_never_localized_for_long),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
