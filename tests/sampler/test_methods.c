// Every method against numerical integration, on posteriors that each hold a different trap.

#include "core/sampler/histogram.h"
#include "core/sampler/posterior_target.h"
#include "core/sampler/sample.h"
#include "core/search/strategy.h"
#include "core/sim/scanner.h"
#include "core/sim/world.h"
#include "tests/support/contexts.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

constexpr int FEATURES = 9;
constexpr int COUNT = 3000;
constexpr int SIDES = 4;

typedef struct {
    double total, means[FEATURES], squares[FEATURES];
} Sums;

typedef struct {
    Posterior posterior;
    Point middle; // of the region
    Sums truth;
    double quarters[SIDES][SIDES]; // the true mass by quarters of the region's y and of heading
    double log_evidence;
} Case;

// The first six tell the modes apart, and the last three see the shape within them.
static void add_pose(Sums *sums, Point middle, Pose pose, double log_density, double weight) {
    const double x = pose.x - middle.x;
    const double y = pose.y - middle.y;
    const double features[FEATURES] = {
        x,     y,           cos(pose.theta),     sin(pose.theta),    y > 0,
        x * y, log_density, sin(2 * pose.theta), cos(2 * pose.theta)};
    sums->total += weight;
    for (int f = 0; f < FEATURES; f++) {
        sums->means[f] += weight * features[f];
        sums->squares[f] += weight * square(features[f]);
    }
}

static void integrate(Case *test, size_t side, size_t headings) {
    const Region *region = &test->posterior.prior.region;
    const Density *density = &test->posterior.density;
    const Bins x = bins_over(region->x, 0, BATCH_SIZE);
    const Bins y = bins_over(region->y, 0, side);
    const Bins theta = bins_over(region->theta, 0, headings);
    for (size_t row = 0; row < side * headings; row++) {
        Pose poses[BATCH_SIZE];
        double logs[BATCH_SIZE];
        for (size_t i = 0; i < BATCH_SIZE; i++)
            poses[i] = (Pose){bins_at(&x, i, 0.5), bins_at(&y, row % side, 0.5),
                              angle_wrap(bins_at(&theta, row / side, 0.5))};
        density->evaluate(density->user_data, poses, BATCH_SIZE, nullptr, logs);
        for (size_t i = 0; i < BATCH_SIZE; i++) {
            if (logs[i] < likelihood_get_traits(test->posterior.likelihood)->log_peak - 60)
                continue;
            add_pose(&test->truth, test->middle, poses[i], logs[i], exp(logs[i]));
            test->quarters[row / side * SIDES / headings][row % side * SIDES / side] +=
                exp(logs[i]);
        }
    }
    test->log_evidence = log(test->truth.total * x.step * y.step * theta.step);
}

static void check_samples(Case *test, relocd_sampling_method method, const Samples *samples) {
    const Density *density = &test->posterior.density;
    Sums sums = {};
    for (size_t i = 0; i < samples->count; i++) {
        double log_density = 0;
        density->evaluate(density->user_data, &samples->poses[i], 1, nullptr, &log_density);
        const double weight = samples->weights ? samples->weights[i] : 1;
        assert_true(log_density > -INFINITY || weight == 0);
        assert_compare(fabs(samples->poses[i].theta), <=, PI);
        if (weight > 0)
            add_pose(&sums, test->middle, samples->poses[i], log_density, weight);
    }
    const bool chains = method >= RELOCD_METHOD_METROPOLIS;
    if (samples->effective_sample_size < COUNT / 10.0)
        fail_msg("method %d has %g effective samples", method, samples->effective_sample_size);
    for (int f = 0; f < FEATURES; f++) {
        const double truth = test->truth.means[f] / test->truth.total;
        const double deviation = sqrt(test->truth.squares[f] / test->truth.total - square(truth));
        const double draws =
            min_double(samples->effective_sample_size, chains && f < 7 ? 400 : COUNT);
        const double error = (sums.means[f] / sums.total - truth) / (deviation + 1e-9);
        if (fabs(error) > 4 / sqrt(draws))
            fail_msg("method %d, feature %d: off by %.3f deviations", method, f, error);
    }
    if (!chains)
        assert_close(samples->log_evidence, test->log_evidence, 0.1);
}

static Samples draw(Case *test, const SamplerConfig *config) {
    const Context context = {.isa = relocd_get_best_isa()};
    Target target;
    Samples samples;
    assert_ok(make_posterior_target(&test->posterior, COUNT, &context, &target));
    assert_ok(sample_target(&target, config, &context, &samples));
    envelope_free(&target.envelope);
    assert_int_equal(samples.count, config->sample_count);
    return samples;
}

static void check_histogram(Case *test) {
    const Region *region = &test->posterior.prior.region;
    const Context context = {.isa = relocd_get_best_isa()};
    Envelope envelope;
    Histogram histogram = {.axes = {bins_over(region->x, 0, 1), bins_over(region->y, 0, SIDES),
                                    bins_over(region->theta, 0, SIDES)}};
    bool complete = true;
    assert_ok(build_envelope(&context, &test->posterior,
                             &(EnvelopeRequest){.purpose = ENVELOPE_FOR_HISTOGRAM}, &envelope,
                             &complete));
    assert_ok(histogram_fill(&envelope, (Pose){}, &context, &histogram));
    for (int cell = 0; cell < SIDES * SIDES; cell++)
        assert_close(histogram.probabilities[cell],
                     test->quarters[cell / SIDES][cell % SIDES] / test->truth.total, 0.01);
    assert_close(histogram.log_evidence, test->log_evidence, 0.03);
    memory_free(histogram.probabilities);
    envelope_free(&envelope);
}

static void check_every_method(Map *map, const Perception *perception, ModelConfig model,
                               Region region, size_t side, size_t headings) {
    Case test = {};
    const PosteriorConfig posterior = {
        .map = map, .perception = perception, .model = model, .region = region};
    assert_ok(posterior_init(TEST_CONTEXT, &test.posterior, &posterior));
    const Pose centre = test.posterior.density.root.centre;
    test.middle = (Point){centre.x, centre.y};
    integrate(&test, side, headings);
    for (relocd_sampling_method method = 0; method < RELOCD_METHOD_COUNT; method++) {
        SamplerConfig config = relocd_get_default_sampler_config();
        config.method = method;
        config.sample_count = COUNT;
        config.seed = 1;
        Samples samples = draw(&test, &config);
        if (samples.diagnostic != RELOCD_DIAGNOSTIC_NONE)
            fail_msg("method %d has trouble %d", method, samples.diagnostic);
        check_samples(&test, method, &samples);
        relocd_samples_free(&samples);
    }
    check_histogram(&test);
    posterior_free(&test.posterior);
    relocd_map_destroy(map);
}

static Region rectangle(Interval x, Interval y) {
    Region region = relocd_get_unbounded_region();
    region.x = x;
    region.y = y;
    return region;
}

static ModelConfig noise(double sigma, double outlier) {
    ModelConfig model = relocd_get_default_model_config();
    model.sigma = sigma;
    model.outlier = outlier;
    return model;
}

// One pair of landmarks is as far apart as the two points, and the other a little farther.
static void unequal_modes(void **) {
    const Landmark landmarks[] = {
        {.position = {0, 0}}, {.position = {2, 0}}, {.position = {0, 4}}, {.position = {2.7, 4}}};
    const Point points[] = {{0.5, -1}, {0.5, 1}};
    Map *map = create_landmark_map(landmarks, 4);
    check_every_method(map, &(Perception){.point_count = 2, .points = points}, noise(0.3, 0),
                       rectangle((Interval){-0.5, 3}, (Interval){-1.5, 5.5}), 96, 64);
}

static void a_mode_across_pi(void **) {
    const Landmark landmarks[] = {{{-2, 0}, "a"}, {{0, 2}, "b"}, {{1, 0}, "c"}};
    const Observation observations[] = {{2, 0.05, "a", 0}, {2, -1.55, "b", 0}, {1, 3.1, "c", 0}};
    ModelConfig model = relocd_get_default_model_config();
    model.sigma_range = model.sigma_bearing = 0.25;
    for (int arc = 0; arc < 2; arc++) {
        Region region = rectangle((Interval){-1, 1.2}, (Interval){-1.1, 1});
        region.theta = arc ? (Interval){2.9, 3.6} : region.theta;
        Map *map = create_landmark_map(landmarks, 3);
        check_every_method(map, &(Perception){.observation_count = 3, .observations = observations},
                           model, region, 48, 128);
    }
}

// The room looks the same from two places, and its grid is turned against the map's axes.
static void a_grid_map(void **) {
    Grid grid;
    Map *map = nullptr;
    assert_ok(sim_room(TEST_CONTEXT, 2, 1.2, 0.1, &grid));
    grid.origin = pose_compose((Pose){5, -3, 0.5}, grid.origin);
    map = create_grid_map(grid);
    const Point points[] = {{1.4, 0.5}, {1.4, -0.2}, {-0.6, 0.1},
                            {0.3, 0.8}, {0.8, -0.4}, {0, -0.4}};
    check_every_method(map, &(Perception){.point_count = 6, .points = points}, noise(0.15, 0),
                       relocd_get_unbounded_region(), 64, 96);
}

static void a_scan_by_each_model(void **) {
    for (int beam = 0; beam < 2; beam++) {
        Grid grid;
        assert_ok(sim_room(TEST_CONTEXT, 4, 3, 0.1, &grid));
        sim_fill(&grid, (Bounds){{2.4, 2.8}, {1.2, 1.8}}, RELOCD_CELL_OCCUPIED);
        ScannerConfig scanner = relocd_get_default_scanner_config();
        scanner.beam_count = 16;
        double ranges[16];
        Random random = random_seeded(1);
        const Scan scan = sim_scan(&grid, (Pose){1.2, 1, 0.3}, &scanner, &random, ranges);
        Map *map = create_grid_map(grid);
        ModelConfig model = noise(0.15, NAN);
        model.type = beam ? RELOCD_MODEL_BEAM : RELOCD_MODEL_LIKELIHOOD_FIELD;
        Region region = rectangle((Interval){0.9, 1.54}, (Interval){0.7, 1.3});
        region.theta = (Interval){0.1, 0.5};
        check_every_method(map, &(Perception){.scan_count = 1, .scans = &scan}, model, region, 96,
                           192);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unequal_modes), cmocka_unit_test(a_mode_across_pi),
        cmocka_unit_test(a_grid_map), cmocka_unit_test(a_scan_by_each_model)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
