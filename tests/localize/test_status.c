// Cases in which `localized` would be wrong.
#include "core/sim/world.h"
#include "tests/localize/run_localize.h"
#include "tests/support/contexts.h"
#include "tests/support/worlds.h"

static void a_corridor_is_ambiguous_along_its_length(void **) {
    Random random = random_seeded(3);
    Map *map = create_room_map(30, 2);
    ScanFixture fixture;
    simulate_scan(&fixture, map, (Pose){15, 0.7, 0}, TAU, &random);
    limit_scan_range(&fixture, 4);
    const Query query = make_query(map, &fixture.perception);
    LocalizationResult result = run_localize(&query, nullptr);
    assert_int_equal(result.status, RELOCD_AMBIGUOUS);
    assert_true(result.complete);
    assert_compare(result.probability, <, 0.1);
    const Covariance *covariance = &result.hypotheses[0].covariance;
    assert_compare(covariance->at[0][0], >, square(0.5));
    assert_compare(covariance->at[1][1], <, square(0.05));
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

static void a_vague_prior_is_no_evidence_for_being_off_the_map(void **) {
    Random random = random_seeded(7);
    Map *map = create_room_map(5, 3);
    ScanFixture fixture;
    simulate_scan(&fixture, map, (Pose){2, 1, 0}, TAU, &random);
    Query query = make_query(map, &fixture.perception);
    LocalizationResult without = run_localize(&query, nullptr);
    const relocd_prior prior = make_prior((Pose){0, 0, 0}, 1000, 1000, 0.9);
    set_prior(&query, &prior);
    LocalizationResult with = run_localize(&query, nullptr);
    assert_close(with.log_evidence, without.log_evidence, 0.01);
    relocd_localization_result_free(&with);
    relocd_localization_result_free(&without);
    relocd_map_destroy(map);
}

static void twin_rooms_on_unlike_floors_are_equally_likely(void **) {
    Map *maps[2];
    for (int m = 0; m < 2; m++) {
        Grid grid;
        assert_ok(sim_room(TEST_CONTEXT, 16, 6, 0.05, &grid));
        sim_fill(&grid, (Bounds){{9, 9.1}, {0, 6}}, RELOCD_CELL_OCCUPIED);
        sim_fill(&grid, (Bounds){{0, 2}, {0, 1}}, RELOCD_CELL_OCCUPIED);
        for (int row = 0; m == 1 && row < 12; row++) // posts that clutter the room next door
            for (int column = 0; column < 13; column++)
                sim_fill(&grid,
                         (Bounds){{9.4 + column * 0.5, 9.45 + column * 0.5},
                                  {0.2 + row * 0.5, 0.25 + row * 0.5}},
                         RELOCD_CELL_OCCUPIED);
        maps[m] = create_grid_map(grid);
    }
    Random random = random_seeded(8);
    ScanFixture fixture;
    simulate_scan(&fixture, maps[1], (Pose){4, 3, 1}, TAU, &random);
    Query query = make_query(maps[0], &fixture.perception);
    query.maps[query.map_count++] = maps[1];
    LocalizationResult result = run_localize(&query, nullptr);
    assert_int_not_equal(result.hypotheses[0].map_index, result.hypotheses[1].map_index);
    assert_close(result.hypotheses[0].probability, result.hypotheses[1].probability, 0.03);
    relocd_localization_result_free(&result);
    relocd_map_destroy(maps[0]);
    relocd_map_destroy(maps[1]);
}

static void a_plain_room_is_not_taken_for_the_corner_of_a_larger_one(void **) {
    Random random = random_seeded(9);
    Map *small = create_room_map(6, 4);
    Map *large = create_room_map(12, 9);
    ScanFixture fixture;
    simulate_scan(&fixture, small, (Pose){2, 1.5, 0.3}, TAU, &random);
    Query query = make_query(large, &fixture.perception);
    for (int narrow = 0; narrow < 2; narrow++) { // nor does a small region make it fit
        query.config.region.centre = (Point){2, 1.5};
        query.config.region.radius = narrow ? 0.3 : INFINITY;
        LocalizationResult result = run_localize(&query, nullptr);
        assert_int_equal(result.status, RELOCD_LOST);
        relocd_localization_result_free(&result);
    }
    relocd_map_destroy(small);
    relocd_map_destroy(large);
}

static void observations_from_another_site_are_lost(void **) {
    constexpr int COUNT = 40;
    Random random = random_seeded(10);
    Landmark landmarks[COUNT];
    const Bounds site = {{-15, 15}, {-15, 15}};
    sim_landmarks(site, &random, landmarks, COUNT);
    Map *map = create_landmark_map(landmarks, COUNT);
    sim_landmarks(site, &random, landmarks, COUNT);
    ScannerConfig scanner = relocd_get_default_scanner_config();
    scanner.range_max = 10;
    Observation observations[COUNT];
    const size_t count =
        sim_observations(landmarks, COUNT, (Pose){0, 0, 0}, &scanner, &random, observations);
    const Perception perception = {.observation_count = count, .observations = observations};
    const Query query = make_query(map, &perception);
    LocalizationResult result = run_localize(&query, nullptr);
    assert_int_equal(result.status, RELOCD_LOST);
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

static void a_cancelled_search_is_never_localized(void **) {
    Random random = random_seeded(5);
    Map *map = create_cluttered_map(12, 9, 0.05, (Pose){0, 0, 0}, &random);
    ScanFixture fixture;
    simulate_scan(&fixture, map, draw_free_pose(map, &random), TAU, &random);
    const Query query = make_query(map, &fixture.perception);
    int check_count = 0;
    for (bool complete = false; !complete; check_count++) {
        int checks = check_count;
        LocalizationResult result =
            run_localize(&query, &(Context){.isa = relocd_get_best_isa(),
                                            .is_cancelled = count_down_checks,
                                            .user_data = &checks});
        complete = result.complete;
        // A search that did not finish has not shown that the robot is off the map, either.
        assert_int_equal(result.status, complete ? RELOCD_LOCALIZED : RELOCD_AMBIGUOUS);
        relocd_localization_result_free(&result);
    }
    assert_compare(check_count, >, 3);
    relocd_map_destroy(map);
}

static void a_region_without_a_free_cell_is_impossible(void **) {
    Random random = random_seeded(6);
    Map *map = create_cluttered_map(12, 9, 0.05, (Pose){0, 0, 0}, &random);
    ScanFixture fixture;
    simulate_scan(&fixture, map, draw_free_pose(map, &random), TAU, &random);
    Query query = make_query(map, &fixture.perception);
    const Bounds nowhere[] = {{{0.1, 0.3}, {0.1, 0.6}}, {{20, 30}, {0, 9}}};
    for (size_t i = 0; i < 2; i++) {
        query.config.region.x = nowhere[i].x;
        query.config.region.y = nowhere[i].y;
        LocalizationResult result;
        assert_int_equal(
            localize(TEST_CONTEXT, query.maps, 1, query.perception, &query.config, &result),
            RELOCD_IMPOSSIBLE);
    }
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_corridor_is_ambiguous_along_its_length),
        cmocka_unit_test(a_vague_prior_is_no_evidence_for_being_off_the_map),
        cmocka_unit_test(twin_rooms_on_unlike_floors_are_equally_likely),
        cmocka_unit_test(a_plain_room_is_not_taken_for_the_corner_of_a_larger_one),
        cmocka_unit_test(observations_from_another_site_are_lost),
        cmocka_unit_test(a_cancelled_search_is_never_localized),
        cmocka_unit_test(a_region_without_a_free_cell_is_impossible),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
