// Localization from a drive along a hall whose two ends are exact twins.
#include "core/localize/sequence.h"
#include "core/sim/world.h"
#include "tests/localize/run_localize.h"
#include "tests/support/worlds.h"

constexpr size_t STEP_COUNT = 13; // including the current one
constexpr size_t CURRENT_STEP = STEP_COUNT - 1;
constexpr double RANGE_MAX_METRES = 4;
static const Pose TRUTH = {14, 2.2, 0.1};
static const Pose TWIN = {2, 1.8, 0.1 - PI};
static const Pose FORWARD_MOTION = {0.5, 0, 0.02};
static const Tolerance TOLERANCE = {0.1, 0.03};

// Only the block in the middle breaks the symmetry, and it is out of range at TRUTH.
static int set_up(void **state) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 16, 4, 0.05, &grid));
    sim_fill(&grid, (Bounds){{6.5, 9.5}, {0, 1}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{11.5, 12}, {3.5, 4}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{4, 4.5}, {0, 0.5}}, RELOCD_CELL_OCCUPIED);
    *state = create_grid_map(grid);
    return 0;
}

static int tear_down(void **state) {
    relocd_map_destroy(*state);
    return 0;
}

typedef struct {
    ScanFixture scans[STEP_COUNT];
    relocd_step steps[STEP_COUNT];
} Drive;

// The robot moves by `motion` in each step and ends at TRUTH. Its odometry reports
// `measured_motion`, in a frame that is unrelated to the map's.
static void simulate_drive(Drive *drive, const Map *map, Pose motion, Pose measured_motion) {
    Random random = random_seeded(1);
    Pose pose = TRUTH;
    Pose odometry = {-40, 25, 2};
    for (size_t i = STEP_COUNT; i-- > 0;) {
        simulate_scan(&drive->scans[i], map, pose, TAU, &random);
        limit_scan_range(&drive->scans[i], RANGE_MAX_METRES);
        drive->steps[i] = (relocd_step){odometry, drive->scans[i].perception};
        pose = pose_compose(pose, pose_between(motion, (Pose){}));
        odometry = pose_compose(odometry, pose_between(measured_motion, (Pose){}));
    }
}

static Query make_drive_query(const Map *map, const Drive *drive, size_t previous_step_count) {
    Query query = make_query(map, &drive->steps[CURRENT_STEP].perception);
    query.config.previous_steps = &drive->steps[CURRENT_STEP - previous_step_count];
    query.config.previous_step_count = previous_step_count;
    query.config.odometry = drive->steps[CURRENT_STEP].odometry;
    return query;
}

static size_t count_merged_scans(const Drive *drive) {
    MergedPerception merged;
    assert_ok(merge_steps(TEST_CONTEXT, drive->steps, CURRENT_STEP, &drive->steps[CURRENT_STEP],
                          &merged));
    const size_t scan_count = merged.perception.scan_count;
    merged_perception_free(&merged);
    return scan_count;
}

static void a_drive_resolves_twins_that_one_scan_cannot(void **state) {
    Drive drive;
    simulate_drive(&drive, *state, FORWARD_MOTION, FORWARD_MOTION);
    Query query = make_drive_query(*state, &drive, 0);
    assert_close(compute_probability_at(&query, TRUTH), compute_probability_at(&query, TWIN), 0.05);
    assert_int_equal(count_merged_scans(&drive), STEP_COUNT);
    query = make_drive_query(*state, &drive, CURRENT_STEP);
    assert_localized_at(&query, TRUTH, TOLERANCE);
}

static void a_drive_tolerates_odometry_error(void **state) {
    // 6% of the distance, and 0.04 rad per metre.
    const Pose measured_motions[] = {{0.53, 0.01, 0.04}, {0.47, -0.01, 0}};
    for (size_t i = 0; i < 2; i++) {
        Drive drive;
        simulate_drive(&drive, *state, FORWARD_MOTION, measured_motions[i]);
        const Query query = make_drive_query(*state, &drive, CURRENT_STEP);
        assert_localized_at(&query, TRUTH, TOLERANCE);
    }
}

static void stationary_scans_add_no_certainty(void **state) {
    // `changed_map` lacks the pillar at TWIN, so TRUTH fits slightly better.
    const Map *map = *state;
    Drive drive;
    simulate_drive(&drive, map, (Pose){}, (Pose){});
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 16, 4, 0.05, &grid));
    sim_fill(&grid, (Bounds){{11.5, 12}, {3.5, 4}}, RELOCD_CELL_OCCUPIED);
    Map *changed_map = create_grid_map(grid);
    Query query = make_drive_query(changed_map, &drive, 0);
    LocalizationResult expected = run_localize(&query, nullptr);
    assert_compare(expected.probability, >, 0.55);
    assert_compare(expected.probability, <, 0.99);
    query = make_drive_query(changed_map, &drive, CURRENT_STEP);
    LocalizationResult result = run_localize(&query, nullptr);
    assert_compare(log(result.probability / (1 - result.probability)), <,
                   log(expected.probability / (1 - expected.probability)) + 0.5);
    assert_close(result.log_evidence, expected.log_evidence, 1);
    relocd_localization_result_free(&result);
    relocd_localization_result_free(&expected);
    relocd_map_destroy(changed_map);
}

static void steps_before_an_odometry_jump_are_omitted(void **state) {
    constexpr size_t STEPS_AFTER_JUMP = 2;
    const Pose jumps[] = {{30, 10, 0}, {1, -1, 0.8}, {0, 1.5, 0}, {0, 0, PI / 2}};
    for (size_t j = 0; j < sizeof jumps / sizeof *jumps; j++) {
        Drive drive;
        simulate_drive(&drive, *state, FORWARD_MOTION, FORWARD_MOTION);
        const Pose origin = drive.steps[STEP_COUNT - STEPS_AFTER_JUMP].odometry;
        for (size_t i = STEP_COUNT - STEPS_AFTER_JUMP; i < STEP_COUNT; i++)
            drive.steps[i].odometry = pose_compose(pose_compose(origin, jumps[j]),
                                                   pose_between(origin, drive.steps[i].odometry));
        const size_t scan_count = count_merged_scans(&drive);
        if (scan_count != STEPS_AFTER_JUMP)
            fail_msg("%zu scans are merged across the jump (%g, %g, %g); expected %zu", scan_count,
                     jumps[j].x, jumps[j].y, jumps[j].theta, STEPS_AFTER_JUMP);
        const Query all_steps = make_drive_query(*state, &drive, CURRENT_STEP);
        const Query last_steps = make_drive_query(*state, &drive, STEPS_AFTER_JUMP - 1);
        assert_close(compute_probability_at(&all_steps, TRUTH),
                     compute_probability_at(&last_steps, TRUTH), 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drive_resolves_twins_that_one_scan_cannot),
        cmocka_unit_test(a_drive_tolerates_odometry_error),
        cmocka_unit_test(stationary_scans_add_no_certainty),
        cmocka_unit_test(steps_before_an_odometry_jump_are_omitted),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
