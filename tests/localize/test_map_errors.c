// Localization where the map and the scanned world differ.
#include "core/sim/world.h"
#include "tests/localize/run_localize.h"
#include "tests/support/worlds.h"

constexpr double WIDTH_METRES = 14;
constexpr double HEIGHT_METRES = 9;
constexpr size_t POSE_COUNT = 4;
static const Pose POSES[POSE_COUNT] = {
    {3.5, 3, 0.4}, {7.5, 4.5, -2}, {11, 3.5, 2.6}, {4, 6.8, -0.9}};
static const Tolerance TOLERANCE = {0.15, 0.04};

static const Bounds WALLS[] = {{{-1, 0}, {-1, HEIGHT_METRES + 1}},
                               {{WIDTH_METRES, WIDTH_METRES + 1}, {-1, HEIGHT_METRES + 1}},
                               {{-1, WIDTH_METRES + 1}, {-1, 0}},
                               {{-1, WIDTH_METRES + 1}, {HEIGHT_METRES, HEIGHT_METRES + 1}},
                               {{0, 2}, {0, 1.5}},
                               {{5.5, 5.7}, {0, 3}},
                               {{10.5, WIDTH_METRES}, {6.5, HEIGHT_METRES}},
                               {{0, 2.5}, {5, 5.2}},
                               {{6.5, 7.3}, {7.8, HEIGHT_METRES}}};

static Bounds make_square(double x, double y, double half_side) {
    return (Bounds){{x - half_side, x + half_side}, {y - half_side, y + half_side}};
}

// An office without symmetry. Each wall face is displaced by `dilation` metres into free space.
static Grid create_office(double dilation) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, WIDTH_METRES, HEIGHT_METRES, 0.05, &grid));
    for (size_t i = 0; i < sizeof WALLS / sizeof *WALLS; i++)
        sim_fill(&grid,
                 (Bounds){{WALLS[i].x.low - dilation, WALLS[i].x.high + dilation},
                          {WALLS[i].y.low - dilation, WALLS[i].y.high + dilation}},
                 RELOCD_CELL_OCCUPIED);
    return grid;
}

// Frees `world`.
static void scan_world(ScanFixture *fixture, Grid world, Pose pose) {
    Random random = random_seeded(1);
    Map *map = create_grid_map(world);
    simulate_scan(fixture, map, pose, TAU, &random);
    relocd_map_destroy(map);
}

// Frees `grid`.
static void assert_scan_localizes(Grid grid, const ScanFixture *fixture, Pose truth) {
    Map *map = create_grid_map(grid);
    const Query query = make_query(map, &fixture->perception);
    assert_localized_at(&query, truth, TOLERANCE);
    relocd_map_destroy(map);
}

// Frees both grids.
static void assert_world_localizes(Grid mapped, Grid world, Pose truth) {
    ScanFixture fixture;
    scan_world(&fixture, world, truth);
    assert_scan_localizes(mapped, &fixture, truth);
}

static void walls_may_be_mapped_10_cm_too_thick(void **) {
    for (size_t i = 0; i < POSE_COUNT; i++)
        assert_world_localizes(create_office(0.1), create_office(0), POSES[i]);
}

static void the_robot_may_be_mapped_as_an_obstacle(void **) {
    for (size_t i = 0; i < POSE_COUNT; i++) {
        Grid mapped = create_office(0);
        sim_fill(&mapped, make_square(POSES[i].x, POSES[i].y, 0.25), RELOCD_CELL_OCCUPIED);
        assert_world_localizes(mapped, create_office(0), POSES[i]);
    }
}

static void beams_may_pass_through_mapped_glass(void **) {
    for (size_t i = 0; i < POSE_COUNT; i++) {
        Grid mapped = create_office(0);
        sim_fill(&mapped, (Bounds){{9, 9.1}, {0, 5}}, RELOCD_CELL_OCCUPIED);
        assert_world_localizes(mapped, create_office(0), POSES[i]);
    }
}

static void tables_may_be_mapped_as_solid(void **) {
    const Point tables[] = {{3.5, 1.2}, {8.5, 2.5}, {5.5, 5.5}, {12.5, 5}};
    constexpr double HALF_SIDE_METRES = 0.6;
    for (size_t i = 0; i < POSE_COUNT; i++) {
        Grid mapped = create_office(0);
        Grid world = create_office(0);
        for (const Point *table = tables; table < tables + sizeof tables / sizeof *tables;
             table++) {
            sim_fill(&mapped, make_square(table->x, table->y, HALF_SIDE_METRES),
                     RELOCD_CELL_OCCUPIED);
            for (int leg = 0; leg < 4; leg++)
                sim_fill(&world,
                         make_square(table->x + (leg % 2 ? 0.525 : -0.525),
                                     table->y + (leg < 2 ? 0.525 : -0.525), 0.03),
                         RELOCD_CELL_OCCUPIED);
        }
        assert_world_localizes(mapped, world, POSES[i]);
    }
}

static void a_third_of_the_beams_may_end_on_the_robot(void **) {
    for (size_t i = 0; i < POSE_COUNT; i++) {
        ScanFixture fixture;
        scan_world(&fixture, create_office(0), POSES[i]);
        for (size_t beam = 0; beam < fixture.scan.range_count / 3; beam++)
            fixture.ranges[beam] = 0.15 + 0.001 * (double)beam;
        assert_scan_localizes(create_office(0), &fixture, POSES[i]);
    }
}

static void unmapped_clutter_may_line_the_walls(void **) {
    Random random = random_seeded(2);
    for (size_t i = 0; i < POSE_COUNT; i++) {
        Grid world = create_office(0);
        for (int item = 0; item < 48; item++) {
            const double offset = random_between(&random, 0.1, 0.4);
            const double fraction = random_unit(&random);
            const Point centres[] = {{fraction * WIDTH_METRES, offset},
                                     {fraction * WIDTH_METRES, HEIGHT_METRES - offset},
                                     {offset, fraction * HEIGHT_METRES},
                                     {WIDTH_METRES - offset, fraction * HEIGHT_METRES}};
            const Point centre = centres[item % 4];
            sim_fill(&world, make_square(centre.x, centre.y, random_between(&random, 0.08, 0.22)),
                     RELOCD_CELL_OCCUPIED);
        }
        assert_world_localizes(create_office(0), world, POSES[i]);
    }
}

// Adds furniture to the world until `max_visible_fraction` of the beams or fewer reach a wall.
static void scan_furnished_office(ScanFixture *fixture, Pose pose, double max_visible_fraction,
                                  Random *random) {
    ScanFixture unfurnished;
    scan_world(&unfurnished, create_office(0), pose);
    ScannerConfig scanner = relocd_get_default_scanner_config();
    scanner.beam_count = unfurnished.scan.range_count;
    Grid world = create_office(0);
    size_t visible_count = scanner.beam_count;
    while ((double)visible_count > max_visible_fraction * (double)scanner.beam_count) {
        Pose item;
        assert_true(sim_free_pose(&world, 0.5, random, &item));
        if (get_position_error(item, pose) < 2)
            continue;
        sim_fill(&world, make_square(item.x, item.y, random_between(random, 0.15, 0.45)),
                 RELOCD_CELL_OCCUPIED);
        const Scan scan = sim_scan(&world, pose, &scanner, random, fixture->ranges);
        visible_count = 0;
        for (size_t i = 0; i < scan.range_count; i++)
            visible_count += fabs(scan.ranges[i] - unfurnished.ranges[i]) < 0.1;
    }
    scan_world(fixture, world, pose);
}

static void a_furnished_room_is_not_lost(void **) {
    Random random = random_seeded(3);
    Map *map = create_grid_map(create_office(0));
    for (size_t i = 0; i < POSE_COUNT; i++) {
        ScanFixture fixture;
        scan_furnished_office(&fixture, POSES[i], 0.66, &random);
        const Query query = make_query(map, &fixture.perception);
        LocalizationResult result = run_localize(&query, nullptr);
        assert_compare(result.off_map_probability, <, 0.5);
        assert_int_not_equal(result.status, RELOCD_LOST);
        assert_best_pose(&result, POSES[i], TOLERANCE);
        assert_close(result.hypotheses[0].inlier_fraction, 0.65, 0.07);
        relocd_localization_result_free(&result);
    }
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walls_may_be_mapped_10_cm_too_thick),
        cmocka_unit_test(the_robot_may_be_mapped_as_an_obstacle),
        cmocka_unit_test(beams_may_pass_through_mapped_glass),
        cmocka_unit_test(tables_may_be_mapped_as_solid),
        cmocka_unit_test(a_third_of_the_beams_may_end_on_the_robot),
        cmocka_unit_test(unmapped_clutter_may_line_the_walls),
        cmocka_unit_test(a_furnished_room_is_not_lost),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
