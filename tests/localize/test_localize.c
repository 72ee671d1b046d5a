// Probabilities and samples against an enumerated posterior.
#include "core/model/posterior.h"
#include "core/sim/world.h"
#include "tests/localize/run_localize.h"
#include "tests/support/worlds.h"

static double get_sample_fraction_near(const LocalizationResult *result, Pose pose,
                                       Tolerance tolerance) {
    size_t near = 0;
    for (size_t i = 0; i < result->sample_count; i++)
        near += is_within_tolerance(tolerance, result->samples[i], pose);
    return (double)near / (double)result->sample_count;
}

static void a_square_room_has_four_equal_hypotheses(void **) {
    Random random = random_seeded(1);
    Map *map = create_room_map(5, 5);
    ScanFixture fixture;
    simulate_scan(&fixture, map, (Pose){1.3, 2.1, 0.4}, TAU, &random);
    Query query = make_query(map, &fixture.perception);
    query.config.sample_count = 2000;
    LocalizationResult result = run_localize(&query, nullptr);
    assert_int_equal(result.status, RELOCD_AMBIGUOUS);
    assert_int_equal(result.hypothesis_count, 4);
    for (size_t i = 0; i < 4; i++) {
        assert_close(result.hypotheses[i].probability, 0.25, 0.01);
        assert_close(get_sample_fraction_near(&result, result.hypotheses[i].pose,
                                              query.config.thresholds.tolerance),
                     0.25, 0.04);
    }
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

// The posterior's mass within `tolerance` of `about`, by the midpoint rule.
static double enumerate(Posterior *posterior, Pose origin, Tolerance tolerance, int steps) {
    const double step = 2 * tolerance.distance / steps;
    const double turn = 2 * tolerance.angle / BATCH_SIZE;
    double mass = 0;
    for (int y = 0; y < steps; y++) {
        for (int x = 0; x < steps; x++) {
            Pose poses[BATCH_SIZE];
            double values[BATCH_SIZE];
            for (int i = 0; i < BATCH_SIZE; i++)
                poses[i] = (Pose){origin.x - tolerance.distance + (x + 0.5) * step,
                                  origin.y - tolerance.distance + (y + 0.5) * step,
                                  angle_wrap(origin.theta - tolerance.angle + (i + 0.5) * turn)};
            if (!is_within_tolerance(tolerance, origin, poses[0]))
                continue;
            posterior->density.evaluate(posterior, poses, BATCH_SIZE, nullptr, values);
            for (int i = 0; i < BATCH_SIZE; i++)
                mass += exp(values[i]) * step * step * turn;
        }
    }
    return mass;
}

static void unequal_modes_on_a_grid_match_enumeration(void **) {
    Random random = random_seeded(2);
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 5, 3, 0.05, &grid));
    sim_fill(&grid, (Bounds){{4.8, 5}, {1, 1.4}},
             RELOCD_CELL_OCCUPIED); // tells the two ends apart, a little
    Map *map = create_grid_map(grid);
    ScanFixture fixture;
    simulate_scan(&fixture, map, (Pose){2, 1.2, 3.13}, TAU, &random);
    Query query = make_query(map, &fixture.perception);
    query.config.sample_count = 4000;
    LocalizationResult result = run_localize(&query, nullptr);
    assert_int_equal(result.hypothesis_count, 2);

    QueryPosterior bound;
    init_query_posterior(&query, &bound);
    const Tolerance all = {0.15, 0.08};
    const Tolerance core = {0.02, 0.01};
    const Pose best = result.hypotheses[0].pose;
    const double mass = enumerate(&bound.posterior, best, all, 40);
    const double total = mass + enumerate(&bound.posterior, result.hypotheses[1].pose, all, 40);
    assert_compare(mass / total, >, 0.55);
    assert_compare(mass / total, <, 0.95);
    assert_close(result.probability, mass / total, 0.015);
    assert_close(get_sample_fraction_near(&result, best, all), mass / total, 0.025);
    assert_close(get_sample_fraction_near(&result, best, core),
                 enumerate(&bound.posterior, best, core, 24) / total, 0.025);
    free_query_posterior(&bound);
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

static void broad_modes_under_a_prior_match_enumeration(void **) {
    const Landmark landmarks[] = {{{0, 0}, nullptr}, {{2, 0}, nullptr}, {{0.3, 1.6}, nullptr}};
    Map *map = create_landmark_map(landmarks, 3);
    const Point points[] = {{1, -1}, {1, 1}};
    const Perception perception = {.point_count = 2, .points = points};
    const relocd_prior prior = make_prior((Pose){1, 1, -2}, 2, 1, 0.9);
    Query query = make_query(map, &perception);
    query.config.model.sigma = 0.25;
    set_prior(&query, &prior);
    query.config.region.centre = (Point){1, 0.5};
    query.config.region.radius = 2.5;
    query.config.sample_count = 10000;
    LocalizationResult result = run_localize(&query, nullptr);

    QueryPosterior bound;
    init_query_posterior(&query, &bound);
    const double total = enumerate(&bound.posterior, (Pose){1, 0.5, 0}, (Tolerance){2.5, PI}, 64);
    const double off_map = 1.0 / 99;
    const Pose best = result.hypotheses[0].pose;
    const double mass = enumerate(&bound.posterior, best, query.config.thresholds.tolerance, 24);
    assert_compare(mass / total, >, 0.1);
    assert_close(result.probability, mass / (total + off_map), 0.015);
    assert_close(result.off_map_probability / (off_map / (total + off_map)), 1, 0.05);
    assert_close(get_sample_fraction_near(&result, best, query.config.thresholds.tolerance),
                 mass / total, 0.015);
    free_query_posterior(&bound);
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

static void assert_one_answer(Map *map, Pose pose, double range, LocalizationStatus status) {
    Random random = random_seeded(4);
    ScanFixture fixture;
    simulate_scan(&fixture, map, pose, TAU, &random);
    limit_scan_range(&fixture, range);
    const Query query = make_query(map, &fixture.perception);
    LocalizationResult result = run_localize_in_all_contexts(&query);
    assert_int_equal(result.status, status);
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

static void instruction_sets_and_workers_give_one_answer(void **) {
    Random random = random_seeded(4);
    Map *map = create_cluttered_map(50, 40, 0.05, (Pose){0, 0, 0}, &random);
    assert_one_answer(map, draw_free_pose(map, &random), INFINITY, RELOCD_LOCALIZED);
    // One bare wall fits in so many places that the workers keep a sample between them.
    assert_one_answer(create_room_map(70, 50), (Pose){30, 2, 1}, 6, RELOCD_AMBIGUOUS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_square_room_has_four_equal_hypotheses),
        cmocka_unit_test(unequal_modes_on_a_grid_match_enumeration),
        cmocka_unit_test(broad_modes_under_a_prior_match_enumeration),
        cmocka_unit_test(instruction_sets_and_workers_give_one_answer),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
