// A belief with the defaults follows a simulated robot, and finds it again.
#include "core/sim/world.h"
#include "tests/filter/tracking.h"

constexpr uint32_t FAULT_ALERTS = (1U << (unsigned)RELOCD_ALERT_MAP_MISMATCH) - 1;

static void test_track_at_any_rate_and_in_crowd(void **) {
    Map *map = create_warehouse_map(24, 14, 3);
    const double step_lengths[] = {0.01, 0.2, 1};
    for (uint64_t run = 0; run < 6; run++) {
        Robot robot;
        robot_init(&robot, map, run);
        robot.occluded_fraction = run < 3 ? 0 : 0.3;
        Belief belief = create_robot_belief(&robot);
        const DriveResult result =
            drive_robot(&belief, &robot, step_lengths[run % 3], run % 3 == 0 ? 400 : 80);
        assert_close(result.rms_error, 0, 0.06);
        assert_close(result.localized_fraction, 1, 0.05);
        assert_close(result.covered_fraction, 1, 0.1);
        assert_int_equal(result.alerts & FAULT_ALERTS, 0);
        assert_in_range(result.search_count, 1, run < 3 ? 1 : 6);
        assert_in_range(belief.particles.count, 1, 300);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static Map *create_forest_map(void) {
    Landmark landmarks[40];
    sim_landmarks((Bounds){{0, 30}, {0, 30}}, &(Random){1}, landmarks, 40);
    return create_landmark_map(landmarks, 40);
}

static void test_track_among_landmarks(void **) {
    Map *map = create_forest_map();
    Robot robot;
    robot_init(&robot, map, 1);
    robot.scanner.range_max = 7;
    robot.scanner.sigma_range = 0.2; // the model's defaults
    robot.scanner.sigma_bearing = 0.04;
    Belief belief = create_robot_belief(&robot);
    const DriveResult result = drive_robot(&belief, &robot, 0.3, 300);
    assert_close(result.rms_error, 0, 0.1);
    assert_close(result.localized_fraction, 1, 0.05);
    assert_close(result.covered_fraction, 1, 0.05);
    assert_int_equal(result.alerts, 0);
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_single_observations_expose_kidnapping(void **) {
    static const char *const IDS[] = {"a", "b", "c", "d", "e", "f"};
    Landmark landmarks[6];
    sim_landmarks((Bounds){{0, 12}, {0, 12}}, &(Random){2}, landmarks, 6);
    for (size_t i = 0; i < 6; i++)
        landmarks[i].id = IDS[i];
    Map *map = create_landmark_map(landmarks, 6);
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){6, 3, 0});
    for (size_t i = 0; i < 60; i++) {
        if (i == 30)
            robot.truth = (Pose){3, 9, 2};
        robot_move(&robot, (Pose){0.1, 0, 0.02});
        const Perception one = {.observations = robot_perceive(&robot)->observations + i / 3 % 6,
                                .observation_count = 1};
        apply_update(&belief, map, (BeliefUpdate){.odometry = &robot.odometry, .perception = &one});
        assert_no_false_positive(&belief, robot.truth);
        if (i == 29 || i >= 48)
            assert_localized(&belief, robot.truth);
    }
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_track_from_unknown_cell_with_each_motion_type(void **) {
    Map *map = create_asymmetric_map();
    for (relocd_motion_type type = 0; type < RELOCD_MOTION_TYPE_COUNT; type++) {
        Robot robot;
        Belief belief = start_at(&robot, map, (Pose){5, 3, 0.2});
        belief.state.config.motion.type = type;
        const DriveResult result = drive_robot(&belief, &robot, 0.1, 50);
        assert_close(result.rms_error, 0, 0.06);
        assert_close(result.localized_fraction, 1, 1e-9);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_track_across_heading_wrap_and_in_reverse(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){4, 4, PI - 0.3});
    for (int i = 0; i < 40; i++) {
        robot_move(&robot, i < 20 ? (Pose){-0.1, 0, 0.02} : (Pose){0, 0, -0.03});
        update_from_robot(&belief, &robot);
        assert_localized(&belief, robot.truth);
        assert_close(get_position_error(&belief, robot.truth), 0, 0.06);
        assert_close(sqrt(belief.state.summary.hypotheses[0].covariance.at[2][2]), 0, 0.02);
        assert_int_equal(belief.state.summary.alerts, 0);
    }
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_correct_wrong_start_pose(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){6, 3.5, 0});
    robot.truth = (Pose){4, 3.5, 0};
    assert_true(update_from_robot(&belief, &robot).searched);
    assert_localized(&belief, robot.truth);
    assert_true(has_alert(&belief, RELOCD_ALERT_POSE_JUMP));
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_recover_from_kidnapping(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){2, 4, 0});
    drive_robot(&belief, &robot, 0.4, 8);
    robot.truth = (Pose){8.5, 1.5, 2};
    assert_in_range(drive_robot(&belief, &robot, 0.4, 4).search_count, 1, 3);
    assert_localized(&belief, robot.truth);
    assert_true(has_alert(&belief, RELOCD_ALERT_POSE_JUMP));
    drive_robot(&belief, &robot, 0.1, 12);
    assert_int_equal(belief.state.summary.alerts, 0);
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_detect_kidnapping_while_stationary(void **) {
    Map *map = create_asymmetric_map();
    for (int recovery = 0; recovery < 2; recovery++) {
        Robot robot;
        Belief belief = start_at(&robot, map, (Pose){2, 4, 0});
        belief.state.config.recovery = recovery;
        drive_robot(&belief, &robot, 0, 3);
        robot.truth = (Pose){8.5, 1.5, 2};
        assert_int_equal(drive_robot(&belief, &robot, 0, 5).search_count > 0, recovery);
        if (recovery)
            assert_localized(&belief, robot.truth);
        else
            assert_int_equal(belief.state.summary.status, RELOCD_LOST);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_back_off_searches_while_lost(void **) {
    Map *map = create_asymmetric_map();
    Map *other_map = create_warehouse_map(30, 20, 1);
    Robot robot;
    Robot other_robot;
    Belief belief = start_at(&robot, map, (Pose){2, 4, 0});
    robot_init(&other_robot, other_map, 1);
    int search_count = 0;
    int lost_count = 0;
    for (int i = 0; i < 150; i++) {
        robot_wander(&other_robot, 0.1);
        search_count += apply_update(&belief, map,
                                     (BeliefUpdate){.odometry = &other_robot.odometry,
                                                    .perception = robot_perceive(&other_robot)})
                            .searched;
        assert_int_not_equal(belief.state.summary.status, RELOCD_LOCALIZED);
        lost_count += belief.state.summary.status == RELOCD_LOST;
    }
    assert_in_range(search_count, 3, 15);
    assert_in_range(lost_count, 140, 150);
    robot.odometry = other_robot.odometry;
    drive_robot(&belief, &robot, 0.1, 50);
    assert_localized(&belief, robot.truth);
    belief_free(&belief);
    relocd_map_destroy(other_map);
    relocd_map_destroy(map);
}

static void test_lost_robot_is_found_while_parked(void **) {
    Map *map = create_asymmetric_map();
    Map *other_map = create_warehouse_map(30, 20, 1);
    Robot robot;
    Robot other_robot;
    Belief belief = start_at(&robot, map, (Pose){2, 4, 0});
    for (uint64_t seed = 0; seed < 30; seed++) {
        robot_init(&other_robot, other_map, seed);
        apply_update(&belief, map, (BeliefUpdate){.perception = robot_perceive(&other_robot)});
    }
    assert_int_equal(belief.state.summary.status, RELOCD_LOST);
    robot.truth = (Pose){8.5, 1.5, 2};
    assert_in_range(drive_robot(&belief, &robot, 0, 20).search_count, 1, 2);
    assert_localized(&belief, robot.truth);
    belief_free(&belief);
    relocd_map_destroy(other_map);
    relocd_map_destroy(map);
}

static void test_huge_motion_leaves_valid_state(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){2, 4, 0});
    belief.state.config.motion.theta_per_metre = 1000;
    for (int i = 0; i < 5; i++) {
        apply_update(&belief, map, (BeliefUpdate){.delta = &(Pose){i % 2 ? -1e8 : 1e8, 1e7, 1}});
        assert_int_equal(belief.state.summary.status, RELOCD_AMBIGUOUS);
    }
    belief_free(&belief);
    relocd_map_destroy(map);
}

// A 40 x 5 m corridor with alcoves. If `is_rebuilt`, its middle has partitions along both walls.
static Map *create_corridor_map(bool is_rebuilt) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 40, 5, 0.05, &grid));
    Random random = random_seeded(4);
    for (int i = 0; i < 20; i++) {
        const double x = 2 * i + random_between(&random, 0, 1);
        const double depth = random_between(&random, 0.4, 1);
        sim_fill(&grid,
                 (Bounds){{x, x + 1}, i % 2 ? (Interval){0, depth} : (Interval){5 - depth, 5}},
                 RELOCD_CELL_OCCUPIED);
    }
    for (int side = 0; is_rebuilt && side < 2; side++)
        sim_fill(&grid, (Bounds){{18, 24}, side ? (Interval){0, 1.4} : (Interval){3.6, 5}},
                 RELOCD_CELL_OCCUPIED);
    return create_grid_map(grid);
}

static void test_keep_track_through_changed_region(void **) {
    Map *map = create_corridor_map(false);
    Map *world = create_corridor_map(true);
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){2, 2.5, 0});
    robot.map = world;
    robot.scanner.range_max = 4;
    uint32_t alerts = 0;
    for (int i = 0; i < 300; i++) {
        robot_move(&robot, (Pose){0.1, 0, 0});
        apply_update(
            &belief, map,
            (BeliefUpdate){.odometry = &robot.odometry, .perception = robot_perceive(&robot)});
        assert_close(get_position_error(&belief, robot.truth), 0, 0.5);
        alerts |= belief.state.summary.alerts;
    }
    assert_int_equal(alerts, 1U << (unsigned)RELOCD_ALERT_MAP_MISMATCH);
    assert_int_equal(belief.state.components[0].id, 1);
    assert_localized(&belief, robot.truth);
    belief_free(&belief);
    relocd_map_destroy(world);
    relocd_map_destroy(map);
}

static void test_cancelled_update_makes_no_belief(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){2, 4, 0});
    robot.truth = (Pose){8.5, 1.5, 2};
    const BeliefUpdate update = {.perception = robot_perceive(&robot)};
    BeliefReport report = {};
    Belief next = {};
    int attempt_count = 0;
    for (int check_count = 0; !report.complete;
         check_count += 1 + check_count / 4, attempt_count++) {
        assert_int_equal(next.particles.count, 0);
        const Context context = make_cancelling_context(&(int){check_count});
        assert_ok(belief_update(&belief, map, &update, &context, &next, &report));
    }
    assert_compare(attempt_count, >, 4);
    assert_true(report.searched);
    apply_update(&belief, map, update);
    assert_same_particles(&belief.particles, &next.particles);
    belief_free(&next);
    belief_free(&belief);
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_track_at_any_rate_and_in_crowd),
        cmocka_unit_test(test_track_among_landmarks),
        cmocka_unit_test(test_single_observations_expose_kidnapping),
        cmocka_unit_test(test_track_from_unknown_cell_with_each_motion_type),
        cmocka_unit_test(test_track_across_heading_wrap_and_in_reverse),
        cmocka_unit_test(test_correct_wrong_start_pose),
        cmocka_unit_test(test_recover_from_kidnapping),
        cmocka_unit_test(test_detect_kidnapping_while_stationary),
        cmocka_unit_test(test_back_off_searches_while_lost),
        cmocka_unit_test(test_lost_robot_is_found_while_parked),
        cmocka_unit_test(test_huge_motion_leaves_valid_state),
        cmocka_unit_test(test_keep_track_through_changed_region),
        cmocka_unit_test(test_cancelled_update_makes_no_belief),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
