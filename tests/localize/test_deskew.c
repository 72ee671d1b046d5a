// Localization from a scan during which the robot moved.
#include "core/sim/world.h"
#include "tests/localize/run_localize.h"
#include "tests/support/worlds.h"

constexpr double SCAN_SECONDS = 0.2;

// Integrates the motion numerically, with one step per beam.
static void simulate_skewed_scan(ScanFixture *fixture, const Map *map, Pose pose, Pose velocity) {
    const double seconds = SCAN_SECONDS / FIXTURE_MAX_BEAMS;
    fixture->scan = (Scan){.mount = {0.3, -0.1, 0.5},
                           .angle_min = -PI,
                           .angle_increment = TAU / FIXTURE_MAX_BEAMS,
                           .ranges = fixture->ranges,
                           .range_count = FIXTURE_MAX_BEAMS,
                           .time_increment = seconds,
                           .velocity = velocity};
    fixture->perception = (Perception){.scan_count = 1, .scans = &fixture->scan};
    const Pose motion = {velocity.x * seconds, velocity.y * seconds, velocity.theta * seconds};
    for (size_t i = 0; i < FIXTURE_MAX_BEAMS; i++) {
        Pose ray = pose_compose(pose, fixture->scan.mount);
        ray.theta += fixture->scan.angle_min + (double)i * fixture->scan.angle_increment;
        fixture->ranges[i] = sim_cast(&map->grid_layer->grid, ray, 30);
        pose = pose_compose(pose, motion);
    }
}

static void deskewing_recovers_the_pose_at_the_first_beam(void **) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 12, 8, 0.05, &grid));
    sim_fill(&grid, (Bounds){{0, 3}, {0, 2}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{7, 7.4}, {5, 8}}, RELOCD_CELL_OCCUPIED);
    Map *map = create_grid_map(grid);
    const Pose truth = {5, 3.5, 0.7};
    const Pose velocities[] = {{2, 0, 0}, {0, 0, 1.5}, {1.5, -0.5, -1.2}};
    const Tolerance tolerance = {0.04, 0.01};
    for (size_t i = 0; i < sizeof velocities / sizeof *velocities; i++) {
        ScanFixture fixture;
        simulate_skewed_scan(&fixture, map, truth, velocities[i]);
        const Query query = make_query(map, &fixture.perception);
        assert_localized_at(&query, truth, tolerance);

        // The skew is large enough to matter.
        fixture.scan.time_increment = 0;
        LocalizationResult result = run_localize(&query, nullptr);
        assert_true(result.hypothesis_count == 0 ||
                    !is_within_tolerance(tolerance, result.hypotheses[0].pose, truth));
        relocd_localization_result_free(&result);
    }
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deskewing_recovers_the_pose_at_the_first_beam),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
