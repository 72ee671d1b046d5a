#include "core/filter/kld.h"
#include "core/filter/weights.h"
#include "tests/filter/tracking.h"
#include "tests/support/contexts.h"

static const Pose POSES[] = {{0, 0, 0}, {1, 0, 3}, {2, 0, -3}, {3, 0, 0}, {4, 0, 0}};

static Particles weighted(const double *weights, size_t count) {
    Particles particles = make_particles(POSES, weights, count);
    return particles;
}

static void weights_are_normalized(void **) {
    Particles particles = weighted((double[]){3, 9, 3}, 3);
    const double expected[] = {0.2, 0.6, 0.2};
    for (size_t i = 0; i < 3; i++)
        assert_close(exp(particles.log_weights[i]), expected[i], 1e-13);
    assert_close(particles_log_total(&particles), 0, 1e-13);
    particles_free(&particles);
}

static void the_effective_size_survives_any_scale(void **) {
    Particles particles = weighted((double[]){3.5, 3.5, 35}, 3);
    assert_close(particles_effective_size(&particles), 1.411764, 1e-6);
    particles_scale(&particles, -5000);
    assert_close(particles_effective_size(&particles), 1.411764, 1e-6);
    assert_close(particles_log_total(&particles), -5000, 1e-9);
    particles_free(&particles);
}

static void weights_that_mean_nothing_are_refused(void **) {
    Particles particles;
    const double weights[][2] = {{0, 0}, {1, -1}, {1, NAN}, {1, INFINITY}};
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(relocd_compute_log_weights(weights[i], 2, (double[2]){}),
                         RELOCD_INVALID_ARGUMENT);
    const double logs[][2] = {{-INFINITY, -INFINITY}, {0, NAN}, {0, INFINITY}};
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(particles_from_log_weights(TEST_CONTEXT, &particles, POSES, logs[i], 2),
                         RELOCD_IMPOSSIBLE);
    assert_int_equal(relocd_compute_log_weights(nullptr, 0, nullptr), RELOCD_INVALID_ARGUMENT);
}

static Pose shifted(const void *metres, Pose pose) {
    return (Pose){pose.x + *(const double *)metres, pose.y, pose.theta};
}

static void a_set_answers_questions_about_poses(void **) {
    Particles particles = weighted((double[]){1, 2, 3, 4, 0}, 5);
    Region region = relocd_get_unbounded_region();
    region.theta = (Interval){2.9, 3.4};
    assert_close(particles_probability_in(&particles, &region), 0.5, 1e-12);
    assert_close(particles_probability_near(&particles, (Pose){3.4, 0, 0}, (Tolerance){1, 0.1}),
                 0.4, 1e-12);
    assert_true(particles_probability_near(&particles, POSES[4], (Tolerance){0.1, 0.1}) == 0);
    assert_true(particles_hold(&particles, POSES[1]));
    assert_false(particles_hold(&particles, POSES[4]));
    particles_apply(&particles, shifted, &(double){10});
    assert_false(particles_hold(&particles, POSES[1]));
    assert_true(particles_hold(&particles, (Pose){11, 0, 3}));
    particles_free(&particles);
}

static void a_threshold_triggers_only_below_itself(void **) {
    Particles two = weighted((double[]){0.3, 0, 0.3, 0}, 4);
    Particles min_size = weighted((double[]){0.3, 0, 0.31, 0}, 4);
    const ResamplingConfig by_count = {.condition = RELOCD_RESAMPLE_BELOW_COUNT, .threshold = 2};
    const ResamplingConfig by_share = {.condition = RELOCD_RESAMPLE_BELOW_FRACTION,
                                       .threshold = 0.5};
    assert_false(resampling_due(&by_count, &two) || resampling_due(&by_share, &two));
    assert_true(resampling_due(&by_count, &min_size));
    assert_true(resampling_due(&by_share, &min_size));
    assert_true(resampling_due(&(ResamplingConfig){.condition = RELOCD_RESAMPLE_ALWAYS}, &two));
    assert_false(resampling_due(
        &(ResamplingConfig){.condition = RELOCD_RESAMPLE_NEVER, .threshold = 9}, &min_size));
    assert_true(resampling_valid(&by_count));
    assert_true(resampling_valid(&by_share));
    assert_false(resampling_valid(
        &(ResamplingConfig){.condition = RELOCD_RESAMPLE_BELOW_COUNT, .threshold = 0}));
    assert_false(resampling_valid(
        &(ResamplingConfig){.condition = RELOCD_RESAMPLE_BELOW_FRACTION, .threshold = 1.1}));
    particles_free(&two);
    particles_free(&min_size);
}

static void every_scheme_is_unbiased_and_as_even_as_it_claims(void **) {
    constexpr int COUNT = 7;
    constexpr int ROUNDS = 20000;
    const double weights[] = {0, 0.05, 0.5, 0, 0.33, 0.12, 0};
    Random random = random_seeded(1);
    for (relocd_resampling_scheme scheme = 0; scheme < RELOCD_RESAMPLE_SCHEME_COUNT; scheme++) {
        double means[COUNT] = {};
        double variance = 0;
        for (int round = 0; round < ROUNDS; round++) {
            size_t indices[COUNT];
            double copies[COUNT] = {};
            resample_indices(scheme, weights, COUNT, &random, indices, COUNT);
            for (size_t i = 0; i < COUNT; i++)
                copies[indices[i]]++;
            for (size_t i = 0; i < COUNT; i++) {
                const double excess = copies[i] - COUNT * weights[i];
                means[i] += copies[i] / ROUNDS;
                assert_true(weights[i] > 0 || copies[i] == 0);
                assert_true(scheme != RELOCD_RESAMPLE_SYSTEMATIC || fabs(excess) < 1);
                assert_true(scheme != RELOCD_RESAMPLE_STRATIFIED || fabs(excess) < 2);
                assert_true(scheme != RELOCD_RESAMPLE_RESIDUAL || excess > -1);
            }
            variance += square(copies[2] - COUNT * weights[2]) / ROUNDS;
        }
        for (size_t i = 0; i < COUNT; i++)
            assert_close(means[i], COUNT * weights[i], 0.04);
        if (scheme == RELOCD_RESAMPLE_MULTINOMIAL)
            assert_close(variance, COUNT * 0.25, 0.06);
    }
}

static void draws_come_in_no_order(void **) {
    constexpr int COUNT = 4000;
    static Pose poses[COUNT];
    Particles particles = weighted((double[]){1, 3}, 2);
    assert_ok(resample_draws(TEST_CONTEXT, &particles, &(Random){1}, poses, COUNT));
    double early = 0;
    for (size_t i = 0; i < COUNT / 4; i++)
        early += poses[i].x * 4 / COUNT;
    assert_close(early, 0.75, 0.05);
    particles_free(&particles);
}

static void test_kld_count_is_chi_square_quantile(void **) {
    // With 100 degrees of freedom, chi-square stays below 135.8 in 99% of cases.
    assert_close((double)compute_kld_count(101, 10, 5000), 135.8 / (2 * 0.05), 3);
    assert_int_equal(compute_kld_count(101, 10, 500), 500);
    assert_int_equal(compute_kld_count(101, 2000, 5000), 2000);
}

static void weights_match_the_library_on_every_instruction_set(void **) {
    constexpr int COUNT = 1001;
    double logs[COUNT];
    double baseline[COUNT];
    double weights[COUNT];
    Random random = random_seeded(1);
    for (size_t i = 0; i < COUNT; i++)
        logs[i] = random_between(&random, -200, 50);
    const double log_total = weights_exponentiate_baseline(logs, COUNT, baseline).log_total;
    double total = 0;
    for (size_t i = 0; i < COUNT; i++) {
        assert_close(baseline[i] / exp(logs[i] - log_total), 1, 1e-12);
        total += baseline[i];
    }
    assert_close(total, 1, 1e-13);
    for (Isa isa = 0; isa < RELOCD_ISA_COUNT && relocd_is_isa_supported(isa); isa++) {
        KERNEL_CALL(isa, weights_exponentiate, logs, COUNT, weights);
        assert_memory_equal(weights, baseline, sizeof weights);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_are_normalized),
        cmocka_unit_test(the_effective_size_survives_any_scale),
        cmocka_unit_test(weights_that_mean_nothing_are_refused),
        cmocka_unit_test(a_set_answers_questions_about_poses),
        cmocka_unit_test(a_threshold_triggers_only_below_itself),
        cmocka_unit_test(every_scheme_is_unbiased_and_as_even_as_it_claims),
        cmocka_unit_test(draws_come_in_no_order),
        cmocka_unit_test(test_kld_count_is_chi_square_quantile),
        cmocka_unit_test(weights_match_the_library_on_every_instruction_set),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
