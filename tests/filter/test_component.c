// A component's Kalman filter and probability, against Monte Carlo simulation.
#include "core/base/moments.h"
#include "core/filter/component.h"
#include "core/filter/summary.h"
#include "tests/support/unit.h"

constexpr int DRAW_COUNT = 40'000;
constexpr int DIMENSION = RELOCD_COMPONENT_DIMENSION;
constexpr int STEP_COUNT = 4;

static const Gaussian START = {{1, 2, 0.7}, {{0.05}, {0.01, 0.04}, {0, 0.005, 0.02}}};
static const Pose DELTA = {1, 0.1, 0.2};

typedef struct {
    double weight, mean[DIMENSION], products[DIMENSION][DIMENSION];
} Moments;

// Simulates the drive with a random calibration, and weighs each end by `measurement`, if any.
static Moments simulate_drive(const MotionConfig *motion, const Gaussian *measurement) {
    const Component prior = component_create(motion, &START);
    Random random = random_seeded(1);
    Moments moments = {};
    for (int draw = 0; draw < DRAW_COUNT; draw++) {
        const double scale = sqrt(prior.covariance[3][3]) * random_normal(&random);
        const double drift = sqrt(prior.covariance[4][4]) * random_normal(&random);
        Pose pose = gaussian_draw(&START, &random);
        for (int i = 0; i < STEP_COUNT; i++) {
            Gaussian step = motion_step(motion, DELTA);
            const Pose half_turn = {0, 0, drift * DELTA.x / 2};
            step.mean =
                pose_compose(pose_compose(half_turn, (Pose){(1 + scale) * DELTA.x,
                                                            (1 + scale) * DELTA.y, DELTA.theta}),
                             half_turn);
            pose = pose_compose(pose, gaussian_draw(&step, &random));
        }
        const double weight =
            measurement ? exp(-square(gaussian_distance(measurement, pose)) / 2) : 1;
        const double values[DIMENSION] = {pose.x, pose.y, pose.theta, scale, drift};
        moments.weight += weight;
        for (int row = 0; row < DIMENSION; row++) {
            moments.mean[row] += weight * values[row];
            for (int column = 0; column < DIMENSION; column++)
                moments.products[row][column] += weight * values[row] * values[column];
        }
    }
    return moments;
}

static Component predict_drive(const MotionConfig *motion) {
    Component component = component_create(motion, &START);
    const Gaussian step = motion_step(motion, DELTA);
    for (int i = 0; i < STEP_COUNT; i++)
        component_predict(&component, motion, &step);
    return component;
}

// The margins are in standard deviations, and allow for the linearization.
static void assert_matches_moments(const Component *component, const Moments *moments) {
    const double means[DIMENSION] = {component->pose.x, component->pose.y, component->pose.theta,
                                     component->scale_error, component->heading_drift};
    for (int row = 0; row < DIMENSION; row++) {
        const double sigma = sqrt(component->covariance[row][row]);
        assert_close(moments->mean[row] / moments->weight, means[row], 0.15 * sigma);
        for (int column = 0; column < DIMENSION; column++)
            assert_close(moments->products[row][column] / moments->weight -
                             moments->mean[row] * moments->mean[column] / square(moments->weight),
                         component->covariance[row][column],
                         0.06 * sigma * sqrt(component->covariance[column][column]));
    }
}

static void test_prediction_matches_simulation(void **) {
    const MotionConfig motion = get_default_motion_config();
    const Component component = predict_drive(&motion);
    const Moments moments = simulate_drive(&motion, nullptr);
    assert_matches_moments(&component, &moments);
}

// Returns the product of two Gaussians whose headings do not wrap.
static Gaussian multiply_gaussians(const Gaussian *a, const Gaussian *b) {
    Covariance information = gaussian_information(a);
    const Covariance other = gaussian_information(b);
    const Pose offset = pose_offset(a->mean, b->mean);
    double pull[3];
    for (int row = 0; row < 3; row++) {
        pull[row] = other.at[row][0] * offset.x + other.at[row][1] * offset.y +
                    other.at[row][2] * offset.theta;
        for (int column = 0; column < 3; column++)
            information.at[row][column] += other.at[row][column];
    }
    const Covariance covariance = covariance_inverse(&information);
    double mean[3] = {a->mean.x, a->mean.y, a->mean.theta};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            mean[row] += covariance.at[row][column] * pull[column];
    Gaussian product;
    assert_true(gaussian_init(&product, (Pose){mean[0], mean[1], mean[2]}, &covariance));
    return product;
}

static void test_correction_matches_importance_sampling(void **) {
    const MotionConfig motion = get_default_motion_config();
    Component component = predict_drive(&motion);
    const Gaussian measurement = {pose_compose(component.pose, (Pose){0.15, 0.1, 0.05}),
                                  {{0.15}, {0, 0.15}, {0, 0, 0.1}}};
    const Gaussian prior = component_get_gaussian(&component);
    const Gaussian posterior = multiply_gaussians(&prior, &measurement);

    Component partial = component;
    component_condition(&partial, &posterior, (Point){0, 1}, 1);
    assert_close(partial.pose.x, posterior.mean.x, 1e-12);
    assert_close(partial.pose.y, component.pose.y, 1e-12);
    assert_close(partial.covariance[1][1], component.covariance[1][1], 1e-12);
    assert_close(partial.scale_error, 0, 1e-12);
    assert_close(partial.covariance[3][3], component.covariance[3][3], 1e-12);

    component_condition(&component, &posterior, (Point){}, 1);
    const Moments moments = simulate_drive(&motion, &measurement);
    assert_matches_moments(&component, &moments);
}

static void test_probability_within_tolerance_matches_draws(void **) {
    const Gaussian gaussians[] = {{.root = {{0.3}, {0, 0.3}, {0, 0, 0.01}}},
                                  {.root = {{0.4}, {0.3, 0.02}, {0, 0, 0.1}}},
                                  {.root = {{0.1}, {0, 2}, {0, 0, 0.05}}}};
    const Tolerance tolerance = {0.5, 0.17};
    Random random = random_seeded(1);
    for (size_t i = 0; i < sizeof gaussians / sizeof *gaussians; i++) {
        double inside_count = 0;
        for (int draw = 0; draw < DRAW_COUNT; draw++)
            inside_count +=
                is_within_tolerance(tolerance, (Pose){}, gaussian_draw(&gaussians[i], &random));
        const Covariance covariance = gaussian_get_covariance(&gaussians[i]);
        assert_close(compute_probability_within(&covariance, tolerance), inside_count / DRAW_COUNT,
                     0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_prediction_matches_simulation),
        cmocka_unit_test(test_correction_matches_importance_sampling),
        cmocka_unit_test(test_probability_within_tolerance_matches_draws),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
