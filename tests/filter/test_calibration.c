// A belief's probabilities and covariances mean what they say, whatever the update rate.
#include "core/sim/world.h"
#include "tests/filter/tracking.h"

constexpr double ROOM_PITCH_METRES = 12;

// Two rooms of 10 x 6 m with the same stock. The second is drawn `error` metres too large, and has
// a pillar if `has_pillar`.
static Map *create_twin_map(double error, bool has_pillar) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 23, 7, 0.05, &grid));
    sim_fill(&grid, (Bounds){{0, 23}, {0, 7}}, RELOCD_CELL_OCCUPIED);
    for (int room = 0; room < 2; room++) {
        const double x = room * ROOM_PITCH_METRES;
        sim_fill(&grid, (Bounds){{x, x + 10 + room * error}, {0, 6 + room * error}},
                 RELOCD_CELL_FREE);
        sim_fill(&grid, (Bounds){{x, x + 3}, {0, 2}}, RELOCD_CELL_OCCUPIED);
        sim_fill(&grid, (Bounds){{x + 6, x + 7 + room * error}, {4.5, 7}}, RELOCD_CELL_OCCUPIED);
    }
    if (has_pillar)
        sim_fill(&grid, (Bounds){{20.5, 22}, {0, 1.3}}, RELOCD_CELL_OCCUPIED);
    return create_grid_map(grid);
}

static Pose get_twin_pose(Pose pose) {
    return (Pose){pose.x + ROOM_PITCH_METRES, pose.y, pose.theta};
}

static void test_twin_rooms_stay_even_over_long_drive(void **) {
    Map *map = create_twin_map(0.05, false);
    for (uint64_t seed = 0; seed < 2; seed++) {
        Robot robot;
        robot_init(&robot, map, seed);
        robot.truth = (Pose){5, 3, (double)seed};
        robot.occluded_fraction = 0.2 * (double)seed;
        Belief belief = start_from_perception(&robot);
        for (int i = 0; i < 40; i++) { // 200 m
            drive_robot(&belief, &robot, 0.25, 20);
            assert_close(get_probability_near(&belief, robot.truth), 0.5, 0.15);
            assert_close(get_probability_near(&belief, get_twin_pose(robot.truth)), 0.5, 0.15);
        }
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_twins_in_corridor_stay_ambiguous(void **) {
    Map *map = create_room_map(20, 2); // the same under a half turn
    for (uint64_t seed = 0; seed < 3; seed++) {
        Robot robot;
        robot_init(&robot, map, seed);
        const BeliefConfig config = relocd_get_default_belief_config();
        Belief belief = create_belief(
            &config, map,
            (BeliefStart){.type = RELOCD_START_REGION, .region = relocd_get_unbounded_region()});
        drive_robot(&belief, &robot, 0.2, 200);
        const Tolerance tolerance = config.thresholds.tolerance;
        const Pose twin = pose_compose((Pose){20, 2, PI}, robot.truth);
        assert_close(particles_probability_near(&belief.particles, robot.truth, tolerance), 0.5,
                     0.15);
        assert_close(particles_probability_near(&belief.particles, twin, tolerance), 0.5, 0.15);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

// Returns the log odds of the true room, after a drive that brings the pillar into range.
static double drive_past_pillar(const Map *map, int update_rate, uint64_t seed) {
    Robot robot;
    robot_init(&robot, map, seed);
    robot.truth =
        (Pose){random_between(&robot.random, 1.5, 2.5), random_between(&robot.random, 2.8, 3.2), 0};
    robot.scanner.range_max = 4.5;
    Belief belief = start_from_perception(&robot);
    drive_robot(&belief, &robot, 0.5 / update_rate, 12 * update_rate);
    assert_close(get_position_error(&belief, robot.truth), 0, 0.05);
    const double log_odds = log(get_probability_near(&belief, robot.truth) /
                                get_probability_near(&belief, get_twin_pose(robot.truth)));
    belief_free(&belief);
    return log_odds;
}

// The pillar hides only a few patches, so one more or fewer matters, and runs are averaged.
static void test_results_agree_at_1_and_40_hertz(void **) {
    constexpr uint64_t RUN_COUNT = 6;
    Map *map = create_twin_map(0, true);
    double slow = 0;
    double fast = 0;
    for (uint64_t seed = 0; seed < RUN_COUNT; seed++) {
        slow += drive_past_pillar(map, 1, seed) / RUN_COUNT;
        fast += drive_past_pillar(map, 40, seed) / RUN_COUNT;
    }
    assert_compare(slow, >, 2);
    assert_close(fast / slow, 1, 0.25);
    relocd_map_destroy(map);
}

static void test_stationary_robot_gains_no_certainty(void **) {
    Map *map = create_twin_map(0.05, false);
    for (relocd_motion_type type = 0; type < RELOCD_MOTION_TYPE_COUNT; type += RELOCD_MOTION_NONE) {
        Robot robot;
        robot_init(&robot, map, 1);
        robot.truth = (Pose){5, 3, 1};
        Belief belief = start_from_perception(&robot);
        belief.state.config.motion.type = type;
        drive_robot(&belief, &robot, 0, 1);
        const Hypothesis first = belief.state.summary.hypotheses[0];
        for (int i = 0; i < 1000; i++) {
            if (i % 10 == 0)
                robot_perceive(&robot);
            apply_update(
                &belief, map,
                (BeliefUpdate){.odometry = &robot.odometry, .perception = &robot.perception});
        }
        const Hypothesis last = belief.state.summary.hypotheses[0];
        assert_close(last.probability, first.probability, 0.02);
        assert_close(last.covariance.at[0][0] / first.covariance.at[0][0], 1, 0.25);
        assert_true(is_pose_covered(&belief, robot.truth) ||
                    is_pose_covered(&belief, get_twin_pose(robot.truth)));
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_alternating_scanners_equal_simultaneous_ones(void **) {
    Map *map = create_twin_map(0, true);
    double probabilities[2];
    for (size_t scans_per_update = 1; scans_per_update <= 2; scans_per_update++) {
        Robot robot;
        robot_init(&robot, map, 1);
        robot.truth = (Pose){7, 3, PI};
        robot.scanner.field_of_view = PI;
        Belief belief = start_from_perception(&robot);
        for (size_t i = 0; i < 40; i++) {
            double ranges[2][ROBOT_MAX_BEAMS];
            Scan scans[2];
            for (size_t side = 0; side < 2; side++) {
                robot.scanner.mount.theta = PI * (double)side;
                scans[side] = sim_scan(&map->grid_layer->grid, robot.truth, &robot.scanner,
                                       &robot.random, ranges[side]);
            }
            const Perception perception = {.scans = scans + (scans_per_update == 1 ? i % 2 : 0),
                                           .scan_count = scans_per_update};
            apply_update(&belief, map, (BeliefUpdate){.perception = &perception});
        }
        probabilities[scans_per_update - 1] = get_probability_near(&belief, robot.truth);
        belief_free(&belief);
    }
    assert_compare(probabilities[0], >, 0.7); // only the rear scanner sees the pillar's position
    assert_close(probabilities[0], probabilities[1], 0.03);
    relocd_map_destroy(map);
}

static void test_uncovered_view_is_new_evidence(void **) {
    Map *map = create_asymmetric_map();
    Robot robot;
    robot_init(&robot, map, 1);
    robot.truth = (Pose){8, 2, 0};
    robot.scanner.field_of_view = 1;
    Belief belief = start_from_perception(&robot);
    assert_close(drive_robot(&belief, &robot, 0, 10).localized_fraction, 0, 0);
    robot.scanner.field_of_view = TAU;
    drive_robot(&belief, &robot, 0, 1);
    assert_localized(&belief, robot.truth);
    belief_free(&belief);
    relocd_map_destroy(map);
}

// A 60 x 3 m aisle, along the x axis of `frame`, whose first `feature_length` metres have posts.
static Map *create_aisle_map(Pose frame, double feature_length) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 62, 20, 0.05, &grid));
    for (int row = 0; row < grid.height; row++) {
        for (int column = 0; column < grid.width; column++) {
            const Pose local = pose_between(
                frame,
                pose_compose(grid.origin, (Pose){(column + 0.5) * 0.05, (row + 0.5) * 0.05, 0}));
            const bool is_post =
                local.x < feature_length && fmod(local.x, 2.3) < 0.5 && local.y > 1;
            if (local.x < 0 || local.x > 60 || fabs(local.y) > 1.5 || is_post)
                grid.cells[row * grid.width + column] = RELOCD_CELL_OCCUPIED;
        }
    }
    return create_grid_map(grid);
}

// Returns the standard deviation of the position after 20 m without a feature in range. The world's
// walls are straight, and the map's have steps.
static double drive_along_aisle(double feature_length, double scale) {
    const Pose world_frame = {1, 2, 0};
    const Pose map_frame = {1, 2, 0.25};
    Map *world = create_aisle_map(world_frame, feature_length);
    Map *map = create_aisle_map(map_frame, feature_length);
    Robot robot;
    Belief belief = start_at(&robot, map, pose_compose(map_frame, (Pose){4, 0, 0}));
    robot.map = world;
    robot.truth = pose_compose(world_frame, (Pose){4, 0, 0});
    robot.scanner.range_max = 4;
    robot.odometry_scale = scale;
    robot.odometry_sigma = 0.01;
    const int step_count = (int)(10 * (feature_length + 20));
    double covered_count = 0;
    for (int i = 0; i < step_count; i++) {
        robot_move(&robot, (Pose){0.1, 0, 0});
        apply_update(
            &belief, map,
            (BeliefUpdate){.odometry = &robot.odometry, .perception = robot_perceive(&robot)});
        const Pose truth = pose_compose(map_frame, pose_between(world_frame, robot.truth));
        assert_no_false_positive(&belief, truth);
        covered_count += is_pose_covered(&belief, truth);
    }
    assert_close(covered_count / step_count, 1, 0.1);
    if (feature_length > 0)
        assert_close(belief.state.components[0].scale_error, 1 / scale - 1, 0.01);
    const Covariance *covariance = &belief.state.summary.hypotheses[0].covariance;
    const double sigma = sqrt(covariance->at[0][0] + covariance->at[1][1]);
    belief_free(&belief);
    relocd_map_destroy(map);
    relocd_map_destroy(world);
    return sigma;
}

// Until they are learned, the motion noise is 5 cm after a metre, and the scale's error is 3.5%.
static void test_covariance_grows_along_featureless_aisle(void **) {
    const double uncalibrated_sigma = drive_along_aisle(0, 1.03);
    assert_close(uncalibrated_sigma, hypot(0.05 * sqrt(20), 0.035 * 20), 0.1);
    assert_compare(drive_along_aisle(25, 1.05), <, uncalibrated_sigma / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_twin_rooms_stay_even_over_long_drive),
        cmocka_unit_test(test_twins_in_corridor_stay_ambiguous),
        cmocka_unit_test(test_results_agree_at_1_and_40_hertz),
        cmocka_unit_test(test_stationary_robot_gains_no_certainty),
        cmocka_unit_test(test_alternating_scanners_equal_simultaneous_ones),
        cmocka_unit_test(test_uncovered_view_is_new_evidence),
        cmocka_unit_test(test_covariance_grows_along_featureless_aisle),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
