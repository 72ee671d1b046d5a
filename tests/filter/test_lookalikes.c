// Faults and kidnappings among poses that look alike must not give a false `localized`.
#include "core/sim/world.h"
#include "tests/filter/tracking.h"

constexpr double BAY_PITCH_METRES = 3.5;

// A corridor of 3 m with a bay every BAY_PITCH_METRES on one side.
static Map *create_bay_map(void) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 35, 5, 0.05, &grid));
    for (int i = 0; i < 10; i++)
        sim_fill(&grid, (Bounds){{i * BAY_PITCH_METRES, i * BAY_PITCH_METRES + 1.5}, {3, 5}},
                 RELOCD_CELL_OCCUPIED);
    return create_grid_map(grid);
}

// Its scanner reaches neither end wall.
static void init_robot_among_bays(Robot *robot, const Map *map) {
    robot_init(robot, map, 1);
    robot->truth = (Pose){12, 1.5, 0};
    robot->scanner.range_max = 4;
}

static void test_odometry_fault_favours_no_twin(void **) {
    const Landmark landmarks[] = {
        {.position = {3, 1}},  {.position = {-1, 3}}, {.position = {-3, -1}},
        {.position = {1, -3}}, {.position = {5, 0}},  {.position = {0, 5}},
        {.position = {-5, 0}}, {.position = {0, -5}}}; // fourfold symmetry
    Map *map = create_landmark_map(landmarks, 8);
    const double rotations[] = {0.6, 1, 3, 6};
    for (size_t i = 0; i < 4; i++) {
        Robot robot;
        robot_init(&robot, map, i);
        robot.truth = (Pose){3, -1, 0.5};
        robot.scanner.range_max = 3;
        Belief belief = start_from_perception(&robot);
        apply_update(&belief, map,
                     (BeliefUpdate){.delta = &(Pose){0, 0, rotations[i]},
                                    .perception = robot_perceive(&robot)});
        assert_true(belief.state.summary.hypotheses[0].probability < 0.6);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_gap_of_one_pitch_is_not_taken_for_stall(void **) {
    Map *map = create_bay_map();
    Robot robot;
    Belief belief = start_at(&robot, map, (Pose){12, 1.5, 0});
    robot.scanner.range_max = 4;
    robot.odometry_sigma = 0;
    drive_robot(&belief, &robot, 0.25, 4);
    assert_localized(&belief, robot.truth);
    robot_move(&robot, (Pose){BAY_PITCH_METRES, 0, 0});
    update_from_robot(&belief, &robot);
    assert_no_false_positive(&belief, robot.truth);
    assert_true(get_probability_near(&belief, robot.truth) > 0.1);
    belief_free(&belief);
    relocd_map_destroy(map);
}

// After the crowd, the wrong pose fits about as well as the belief expects.
static void test_partial_lookalike_is_detected_while_parked(void **) {
    Map *map = create_bay_map();
    for (int has_crowd = 0; has_crowd < 2; has_crowd++) {
        Robot robot;
        Belief belief = start_at(&robot, map, (Pose){29, 1.5, 0});
        belief.state.config.recovery = has_crowd;
        robot.scanner.range_max = 6;
        robot.occluded_fraction = 0.4 * has_crowd;
        drive_robot(&belief, &robot, 0.2, 22);
        assert_localized(&belief, robot.truth);
        robot.occluded_fraction = 0;
        robot.truth.x -= 2 * BAY_PITCH_METRES;
        assert_close(drive_robot(&belief, &robot, 0, 5).localized_fraction, 0, 0);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_rejection_from_diffuse_start_keeps_twins(void **) {
    Map *map = create_bay_map();
    Robot robot;
    init_robot_among_bays(&robot, map);
    BeliefConfig config = relocd_get_default_belief_config();
    config.min_particles = config.max_particles = 200;
    Belief belief = create_belief(
        &config, map,
        (BeliefStart){.type = RELOCD_START_REGION, .region = relocd_get_unbounded_region()});
    apply_update(
        &belief, map,
        (BeliefUpdate){.perception = robot_perceive(&robot), .method = RELOCD_UPDATE_REJECTION});
    // Eight bays have no end wall in range.
    assert_close(get_probability_near(&belief, robot.truth), 1.0 / 8, 0.04);
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_plain_filter_gains_no_certainty_from_tiny_steps(void **) {
    Map *map = create_bay_map();
    Robot robot;
    init_robot_among_bays(&robot, map);
    BeliefConfig config = relocd_get_default_belief_config();
    config.recovery = false;
    config.resampling.condition = RELOCD_RESAMPLE_NEVER;
    Pose poses[] = {{12, 1.52, 0}, {12 + BAY_PITCH_METRES, 1.5, 0}};
    Belief belief = create_belief(
        &config, map,
        (BeliefStart){.type = RELOCD_START_PARTICLES, .particles = {poses, (double[2]){}, 2}});
    for (int i = 0; i < 100; i++) {
        apply_update(
            &belief, map,
            (BeliefUpdate){.delta = &(Pose){1e-4, 0, 0}, .perception = robot_perceive(&robot)});
        assert_no_false_positive(&belief, robot.truth);
    }
    belief_free(&belief);
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_odometry_fault_favours_no_twin),
        cmocka_unit_test(test_gap_of_one_pitch_is_not_taken_for_stall),
        cmocka_unit_test(test_partial_lookalike_is_detected_while_parked),
        cmocka_unit_test(test_rejection_from_diffuse_start_keeps_twins),
        cmocka_unit_test(test_plain_filter_gains_no_certainty_from_tiny_steps),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
