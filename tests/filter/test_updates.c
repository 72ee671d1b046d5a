// The general updates, on a linear-Gaussian problem along x, where a Kalman filter is exact.
#include "core/filter/importance.h"
#include "core/filter/rejection.h"
#include "tests/filter/tracking.h"
#include "tests/support/contexts.h"

constexpr int COUNT = 20000;
constexpr int STEP_COUNT = 4;

constexpr double MOTION_SIGMA = 0.5;
constexpr double SENSOR_SIGMA = 0.8;

typedef struct {
    double move, seen;
} Action;

static const Action ACTIONS[STEP_COUNT] = {{1, 1.4}, {1, 1.9}, {-0.5, 2.2}, {2, 3.1}};

typedef struct {
    double mean, variance, log_evidence;
} Kalman;

static Kalman update_kalman(Kalman before, Action action) {
    const double mean = before.mean + action.move;
    const double variance = before.variance + square(MOTION_SIGMA);
    const double spread = variance + square(SENSOR_SIGMA);
    // The likelihood below is 1 at its peak.
    return (Kalman){mean + variance / spread * (action.seen - mean),
                    variance * (1 - variance / spread),
                    log(SENSOR_SIGMA / sqrt(spread)) - square(action.seen - mean) / spread / 2};
}

static double log_likelihood(const Transition *transition, Pose pose) {
    return -square((pose.x - ((const Action *)transition->action)->seen) / SENSOR_SIGMA) / 2;
}

// The context is how many times wider than the motion the proposal is.
static void propose(void *width, const Transition *transition, Random *random, Pose *next) {
    const Action *action = transition->action;
    for (size_t i = 0; i < transition->count; i++)
        next[i] = (Pose){.x = transition->previous[i].x + action->move +
                              *(double *)width * MOTION_SIGMA * random_normal(random)};
}

static void weigh(void *user_data, const Transition *transition, const Pose *next,
                  double *log_factors) {
    const double width = *(double *)user_data;
    const Action *action = transition->action;
    for (size_t i = 0; i < transition->count; i++) {
        const double noise = (next[i].x - transition->previous[i].x - action->move) / MOTION_SIGMA;
        log_factors[i] = log_likelihood(transition, next[i]) + log(width) +
                         (square(noise / width) - square(noise)) / 2;
    }
}

static void accept(void *user_data, const Transition *transition, const Pose *next,
                   double *probabilities) {
    (void)user_data;
    for (size_t i = 0; i < transition->count; i++)
        probabilities[i] = exp(log_likelihood(transition, next[i]));
}

static void fill_constant(void *value, const Transition *transition, const Pose *next,
                          double *results) {
    (void)next;
    for (size_t i = 0; i < transition->count; i++)
        results[i] = *(double *)value;
}

static Particles draw_standard_normal(size_t count, Random *random) {
    const Gaussian prior = {.root = {{1}}};
    Particles particles;
    assert_ok(particles_from_gaussian(TEST_CONTEXT, &particles, &prior, count, random));
    return particles;
}

static void assert_matches(const Particles *particles, Kalman kalman) {
    double mean = 0;
    double variance = 0;
    for (size_t i = 0; i < particles->count; i++) {
        mean += exp(particles->log_weights[i]) * particles->poses[i].x;
        variance += exp(particles->log_weights[i]) * square(particles->poses[i].x - kalman.mean);
    }
    assert_close(mean, kalman.mean, 0.03);
    assert_close(variance, kalman.variance, 0.025);
}

// Returns how many steps resampled.
static int filter_by_importance(ImportanceConfig config) {
    const Context context = relocd_get_default_context();
    Random random = random_seeded(1);
    Particles particles = draw_standard_normal(COUNT, &random);
    Kalman kalman = {.variance = 1};
    int resamplings = 0;
    for (size_t i = 0; i < STEP_COUNT; i++) {
        Particles next;
        ImportanceReport report;
        assert_ok(
            importance_step(&config, &particles, &ACTIONS[i], &random, &context, &next, &report));
        particles_free(&particles);
        particles = next;
        kalman = update_kalman(kalman, ACTIONS[i]);
        assert_matches(&particles, kalman);
        assert_close(report.log_evidence, kalman.log_evidence, 0.04);
        resamplings += report.resampled;
    }
    particles_free(&particles);
    return resamplings;
}

static bool is_past_threshold(void *user_data, const Particles *particles) {
    (void)user_data;
    Region region = relocd_get_unbounded_region();
    region.x.low = 1.6;
    return particles_probability_in(particles, &region) > 0.5;
}

static void test_importance_sampling_matches_kalman_filter(void **) {
    ImportanceConfig config = {
        propose, weigh, &(double){1.5}, {.condition = RELOCD_RESAMPLE_NEVER}, nullptr};
    assert_int_equal(filter_by_importance(config), 0);
    config.resampling.condition = RELOCD_RESAMPLE_ALWAYS;
    for (; config.resampling.scheme < RELOCD_RESAMPLE_SCHEME_COUNT; config.resampling.scheme++)
        assert_int_equal(filter_by_importance(config), STEP_COUNT);
    config.resampling = get_default_resampling_config();
    assert_in_range(filter_by_importance(config), 1, STEP_COUNT - 1);
    config.due = is_past_threshold;
    assert_int_equal(filter_by_importance(config), 2);
}

static void test_rejection_sampling_matches_kalman_filter(void **) {
    const Context context = relocd_get_default_context();
    const RejectionConfig config = {propose, accept, &(double){1}, COUNT};
    Random random = random_seeded(1);
    Particles particles = draw_standard_normal(COUNT, &random);
    Kalman kalman = {.variance = 1};
    for (size_t i = 0; i < STEP_COUNT; i++) {
        Particles next;
        RejectionReport report;
        assert_ok(
            rejection_update(&config, &particles, &ACTIONS[i], &random, &context, &next, &report));
        particles_free(&particles);
        particles = next;
        kalman = update_kalman(kalman, ACTIONS[i]);
        assert_matches(&particles, kalman);
        assert_int_equal(report.acceptance_count, COUNT);
        assert_close(log((double)COUNT / (double)report.attempt_count), kalman.log_evidence, 0.03);
    }
    particles_free(&particles);
}

static void test_impossible_observation_is_reported(void **) {
    const Context context = relocd_get_default_context();
    Random random = random_seeded(1);
    Particles particles = draw_standard_normal(10, &random);
    Particles next;
    RejectionReport tries;
    const RejectionConfig rejection = {propose, fill_constant, &(double){}, 10};
    assert_int_equal(
        rejection_update(&rejection, &particles, ACTIONS, &random, &context, &next, &tries),
        RELOCD_IMPOSSIBLE);
    assert_compare(tries.attempt_count, >=, MAX_ATTEMPTS_PER_ACCEPTANCE);
    assert_true(tries.acceptance_count == 0);
    assert_true(next.count == 0);
    ImportanceReport report;
    const ImportanceConfig importance = {propose, fill_constant, &(double){-INFINITY},
                                         get_default_resampling_config(), nullptr};
    assert_int_equal(
        importance_step(&importance, &particles, ACTIONS, &random, &context, &next, &report),
        RELOCD_IMPOSSIBLE);
    assert_int_equal(next.count, 0);
    particles_free(&particles);
}

static void test_cancellation_stops_both_methods(void **) {
    const Context context = make_cancelling_context(&(int){});
    Random random = random_seeded(1);
    Particles particles = draw_standard_normal(10, &random);
    Particles next;
    RejectionReport tries;
    assert_ok(rejection_update(&(RejectionConfig){propose, accept, &(double){1}, COUNT}, &particles,
                               ACTIONS, &random, &context, &next, &tries));
    assert_true(!tries.complete);
    assert_true(next.count == 0);
    ImportanceReport report;
    const ImportanceConfig config = {.propose = propose, .weigh = weigh, .user_data = &(double){1}};
    assert_ok(importance_update(&config, &particles, ACTIONS, &random, &context, &next, &report));
    assert_true(!report.complete);
    assert_true(next.count == 0);
    particles_free(&particles);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_importance_sampling_matches_kalman_filter),
        cmocka_unit_test(test_rejection_sampling_matches_kalman_filter),
        cmocka_unit_test(test_impossible_observation_is_reported),
        cmocka_unit_test(test_cancellation_stops_both_methods),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
