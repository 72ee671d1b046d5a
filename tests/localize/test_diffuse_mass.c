// Mass that is spread thinly over very many poses must still count in full.
#include "core/model/likelihood.h"
#include "core/sampler/posterior_target.h"
#include "core/sampler/sample.h"
#include "core/sim/world.h"
#include "tests/localize/run_localize.h"
#include "tests/support/worlds.h"

static double get_exact_draw_fraction(const Query *query, Pose pose) {
    const Context context = {.isa = relocd_get_best_isa()};
    QueryPosterior bound;
    init_query_posterior(query, &bound);
    SamplerConfig exact = relocd_get_default_sampler_config();
    Target target;
    Samples samples;
    assert_ok(
        make_posterior_target(&bound.posterior, (double)exact.sample_count, &context, &target));
    assert_ok(sample_target(&target, &exact, &context, &samples));
    assert_int_equal(samples.count, exact.sample_count);
    size_t near = 0;
    for (size_t i = 0; i < samples.count; i++)
        near += is_within_tolerance(query->config.thresholds.tolerance, pose, samples.poses[i]);
    relocd_samples_free(&samples);
    envelope_free(&target.envelope);
    free_query_posterior(&bound);
    return (double)near / (double)exact.sample_count;
}

// A confident prior moves away from the wall until the poses along the wall have comparable mass.
static void a_featureless_wall_has_mass_along_its_length(void **) {
    Random random = random_seeded(1);
    Map *map = create_room_map(24, 10);
    ScanFixture fixture;
    simulate_scan(&fixture, map, (Pose){12, 1, -1.2}, PI, &random);
    limit_scan_range(&fixture, 1.6);
    Query query = make_query(map, &fixture.perception);
    // With the default costs, so short a wall could not outweigh the prior at any distance.
    query.config.model.outlier = 0.2;
    relocd_prior prior = make_prior((Pose){12, 1.3, -1.2}, 0.1, 0.03, 0.9999);
    set_prior(&query, &prior);
    LocalizationResult result = run_localize(&query, nullptr);
    for (int step = 0; step < 30 && result.probability > 0.65; step++) {
        prior.pose.mean.y += 0.02;
        relocd_localization_result_free(&result);
        result = run_localize(&query, nullptr);
    }
    const double expected = get_exact_draw_fraction(&query, result.hypotheses->pose);
    assert_compare(expected, >, 0.2);
    assert_compare(expected, <, 0.8);
    assert_close(result.probability, expected, 0.05);
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

static void many_samples_fill_a_long_corridor_evenly(void **) {
    constexpr int SEGMENT_COUNT = 100;
    constexpr int SAMPLES = 10000;
    Random random = random_seeded(3);
    Map *map = create_room_map(SEGMENT_COUNT + 10, 1.5);
    ScanFixture fixture;
    simulate_scan(&fixture, map, (Pose){50, 0.6, 0.1}, TAU, &random);
    limit_scan_range(&fixture, 3);
    Query query = make_query(map, &fixture.perception);
    query.config.region.x = (Interval){5, 5 + SEGMENT_COUNT};
    query.config.sample_count = SAMPLES;
    LocalizationResult result = run_localize(&query, nullptr);
    double counts[SEGMENT_COUNT] = {};
    for (size_t i = 0; i < result.sample_count; i++)
        counts[(size_t)(result.samples[i].x - 5)]++;
    const double expected = (double)SAMPLES / SEGMENT_COUNT;
    double chi_squared = 0;
    for (size_t i = 0; i < SEGMENT_COUNT; i++)
        chi_squared += square(counts[i] - expected) / expected;
    assert_close(chi_squared, SEGMENT_COUNT, 60);
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

// Around each landmark, and at each heading, the likelihood is a Gaussian bump on the outlier's
// level.
static void one_point_has_the_evidence_of_a_ring_round_each_landmark(void **) {
    constexpr int COUNT = 900;
    static Landmark landmarks[COUNT];
    Random random = random_seeded(2);
    sim_landmarks((Bounds){{0, 600}, {0, 600}}, &random, landmarks, COUNT);
    Map *map = create_landmark_map(landmarks, COUNT);
    const Perception perception = {.point_count = 1, .points = &(Point){4, 3}};
    const Query query = make_query(map, &perception);
    LocalizationResult result = run_localize(&query, nullptr);

    QueryPosterior bound;
    init_query_posterior(&query, &bound);
    const LandmarkTerms *terms = likelihood_get_landmark_terms(bound.posterior.likelihood);
    const double outlier_cost = terms->items->cap / 2;
    const double bump =
        TAU * square(terms->items->sigma) * (1 - exp(-outlier_cost) * (1 + outlier_cost));
    const double volume = COUNT * TAU * bump + exp(-outlier_cost) * bound.posterior.prior.volume;
    assert_close(result.log_evidence,
                 terms->log_peak + bound.posterior.prior.log_peak + log(volume), 0.1);
    assert_compare(result.probability, <, 0.02);
    for (size_t i = 0; i < result.hypothesis_count; i++) {
        const Hypothesis *hypothesis = &result.hypotheses[i];
        assert_true(gaussian_init(&(Gaussian){}, hypothesis->pose, &hypothesis->covariance));
    }
    free_query_posterior(&bound);
    relocd_localization_result_free(&result);
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_featureless_wall_has_mass_along_its_length),
        cmocka_unit_test(many_samples_fill_a_long_corridor_evenly),
        cmocka_unit_test(one_point_has_the_evidence_of_a_ring_round_each_landmark)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
