// How priors, a region and `max_hypotheses` affect the choice between similar poses.
#include "core/sim/world.h"
#include "tests/localize/run_localize.h"
#include "tests/support/worlds.h"

constexpr double PRIOR_SIGMA_METRES = 0.3;
constexpr double PRIOR_SIGMA_RADIANS = 0.15;

static relocd_prior make_narrow_prior(Pose mean, double confidence) {
    return make_prior(mean, PRIOR_SIGMA_METRES, PRIOR_SIGMA_RADIANS, confidence);
}

// Two adjacent rooms that differ only in their cabinets.
typedef struct {
    Map *map;
    ScanFixture scan;
    Pose truth, look_alike;
    Query query;
} SimilarRooms;

static Grid create_similar_rooms_grid(void) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 12.2, 8, 0.05, &grid));
    sim_fill(&grid, (Bounds){{6, 6.2}, {0, 8}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{0, 2}, {0, 1.5}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{6.2, 8.2}, {0, 1.5}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{0, 0.8}, {3, 6}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{8, 11}, {7.2, 8}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{3, 5}, {0, 0.8}}, RELOCD_CELL_OCCUPIED);
    return grid;
}

static void init_similar_rooms(SimilarRooms *rooms) {
    rooms->map = create_grid_map(create_similar_rooms_grid());
    rooms->truth = (Pose){4.5, 4, 0.5};
    rooms->look_alike = (Pose){10.7, 4, 0.5};
    Random random = random_seeded(1);
    simulate_scan(&rooms->scan, rooms->map, rooms->truth, TAU, &random);
    rooms->query = make_query(rooms->map, &rooms->scan.perception);

    // The look-alike fits clearly worse than the true pose, but better than being off the map.
    Likelihood *likelihood = nullptr;
    assert_ok(likelihood_create(TEST_CONTEXT, rooms->map, &rooms->scan.perception,
                                &rooms->query.config.model, nullptr, &likelihood));
    double log_likelihoods[2];
    relocd_likelihood_evaluate(likelihood, (Pose[]){rooms->truth, rooms->look_alike}, 2,
                               log_likelihoods);
    assert_compare(log_likelihoods[0] - log_likelihoods[1], >, 4);
    assert_compare(log_likelihoods[1], >, relocd_likelihood_get_log_off_map(likelihood) + 10);
    relocd_likelihood_destroy(likelihood);
}

static void a_stale_prior_does_not_override_a_better_fit(void **) {
    SimilarRooms rooms;
    init_similar_rooms(&rooms);
    const relocd_prior prior = make_narrow_prior(rooms.look_alike, RELOCD_DEFAULT_PRIOR_CONFIDENCE);
    set_prior(&rooms.query, &prior);
    assert_compare(compute_probability_at(&rooms.query, rooms.truth), >, 0.8);
    relocd_map_destroy(rooms.map);
}

static void a_better_fit_just_outside_the_region_prevents_localized(void **) {
    SimilarRooms rooms;
    init_similar_rooms(&rooms);
    rooms.query.config.region.x = (Interval){rooms.truth.x + 0.4, 12.2};
    LocalizationResult result = run_localize(&rooms.query, nullptr);
    assert_int_not_equal(result.status, RELOCD_LOCALIZED);
    const double off_map_probability = result.off_map_probability;
    relocd_localization_result_free(&result);

    // Without the room of the true pose, the look-alike has no such competitor.
    Grid grid = create_similar_rooms_grid();
    sim_fill(&grid, (Bounds){{0, 6}, {0, 8}}, RELOCD_CELL_UNKNOWN);
    Map *single_room = create_grid_map(grid);
    Query control = rooms.query;
    control.maps[0] = single_room;
    result = run_localize(&control, nullptr);
    assert_best_pose(&result, rooms.look_alike, control.config.thresholds.tolerance);
    assert_compare(off_map_probability / (1 - off_map_probability), >,
                   2 * result.off_map_probability / (1 - result.off_map_probability));
    relocd_localization_result_free(&result);
    relocd_map_destroy(single_room);

    rooms.query.config.region.x.low = rooms.truth.x - 0.4;
    assert_localized_at(&rooms.query, rooms.truth, (Tolerance){0.05, 0.02});
    relocd_map_destroy(rooms.map);
}

static void confidence_is_the_probability_between_exact_twins(void **) {
    Random random = random_seeded(2);
    Map *map = create_room_map(9, 6);
    const Pose truth = {2.5, 2, 0.4};
    const Pose twin = {6.5, 4, 0.4 - PI};
    ScanFixture fixture;
    simulate_scan(&fixture, map, truth, TAU, &random);
    Query query = make_query(map, &fixture.perception);
    const double confidences[] = {0.5, 0.7, 0.9, 0.99};
    for (size_t i = 0; i < sizeof confidences / sizeof *confidences; i++) {
        const relocd_prior prior = make_narrow_prior(twin, confidences[i]);
        set_prior(&query, &prior);
        assert_close(compute_probability_at(&query, twin), confidences[i], 0.02);
        assert_close(compute_probability_at(&query, truth), 1 - confidences[i], 0.02);
    }
    relocd_map_destroy(map);
}

static void each_prior_of_a_list_raises_its_own_twin(void **) {
    Random random = random_seeded(3);
    Map *map = create_room_map(7, 7);
    const Pose twins[] = {{2, 1.5, 0.4}, {5, 5.5, 0.4 - PI}, {5.5, 2, 0.4 + PI / 2}};
    ScanFixture fixture;
    simulate_scan(&fixture, map, twins[0], TAU, &random);
    Query query = make_query(map, &fixture.perception);
    relocd_prior priors[] = {make_narrow_prior(twins[0], 0.9), make_narrow_prior(twins[1], 0.9)};
    query.config.priors = priors;
    query.config.prior_count = 2;
    const double probability = compute_probability_at(&query, twins[0]);
    assert_close(compute_probability_at(&query, twins[1]), probability, 0.03);
    assert_compare(probability, >, 0.4);
    assert_compare(compute_probability_at(&query, twins[2]), <, 0.06);

    priors[1].confidence = 0.6;
    assert_compare(compute_probability_at(&query, twins[0]), >,
                   2 * compute_probability_at(&query, twins[1]));

    // A prior where the scan does not fit takes nothing from the other.
    priors[1] = make_narrow_prior((Pose){3.5, 3.5, 1}, 0.9);
    const double with_mismatched_prior = compute_probability_at(&query, twins[0]);
    query.config.prior_count = 1;
    assert_close(with_mismatched_prior, compute_probability_at(&query, twins[0]), 0.02);
    relocd_map_destroy(map);
}

static void max_hypotheses_only_truncates_the_list(void **) {
    Random random = random_seeded(4);
    Map *map = create_warehouse_map(16, 12, 3);
    size_t truncated_count = 0;
    for (int trial = 0; trial < 8; trial++) {
        ScanFixture fixture;
        simulate_scan(&fixture, map, draw_free_pose(map, &random), TAU, &random);
        limit_scan_range(&fixture, 3);
        Query query = make_query(map, &fixture.perception);
        query.config.max_hypotheses = 50;
        LocalizationResult expected = run_localize(&query, nullptr);
        query.config.max_hypotheses = 1;
        LocalizationResult result = run_localize(&query, nullptr);
        assert_int_equal(result.status, expected.status);
        assert_int_equal(result.hypothesis_count, 1);
        assert_close(result.probability, expected.probability, 0);
        assert_best_pose(&result, expected.hypotheses[0].pose, (Tolerance){0, 0});
        truncated_count += expected.hypothesis_count > 1;
        relocd_localization_result_free(&result);
        relocd_localization_result_free(&expected);
    }
    assert_compare(truncated_count, >=, 4);
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stale_prior_does_not_override_a_better_fit),
        cmocka_unit_test(a_better_fit_just_outside_the_region_prevents_localized),
        cmocka_unit_test(confidence_is_the_probability_between_exact_twins),
        cmocka_unit_test(each_prior_of_a_list_raises_its_own_twin),
        cmocka_unit_test(max_hypotheses_only_truncates_the_list),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
