#include "core/sampler/mixing.h"
#include "tests/support/contexts.h"
#include "tests/support/unit.h"

constexpr int SIZE = 64000;

static float values[SIZE];

// Stationary chains of unit variance, whose effective size is n (1 - rho) / (1 + rho).
static Trace autoregressive(size_t chains, double rho) {
    Random random = random_seeded(chains);
    const Trace trace = {values, chains, SIZE / chains};
    for (size_t i = 0; i < SIZE; i++) {
        const double memory = i % trace.length == 0 ? 0 : rho;
        values[i] = (float)(memory * values[i - (i > 0)] +
                            sqrt(1 - square(memory)) * random_normal(&random));
    }
    return trace;
}

static void the_effective_size_matches_the_closed_form(void **) {
    const double rhos[] = {0, 0.6, 0.9};
    for (size_t chains = 1; chains <= 400; chains *= 20) {
        for (int i = 0; i < 3; i++) {
            const Trace trace = autoregressive(chains, rhos[i]);
            assert_close(trace_effective_size(trace) / SIZE * (1 + rhos[i]) / (1 - rhos[i]), 1,
                         0.25);
            assert_compare(trace_r_hat(trace), <, (chains < 400 ? 1.01 : 1.15));
        }
    }
}

static void drift_and_disagreement_show(void **) {
    for (size_t chains = 1; chains <= 2; chains++) {
        const Trace trace = autoregressive(chains, 0);
        for (size_t i = 0; i < SIZE / 2; i++)
            values[i] += 2;
        // The halves' means have a variance of 2 for one chain, and of 4 / 3 for two.
        assert_close(trace_r_hat(trace), sqrt(chains == 1 ? 3 : 7.0 / 3), 0.02);
        assert_compare(trace_effective_size(trace), <, 10);
    }
    static const float stuck[8] = {};
    assert_true(trace_r_hat((Trace){stuck, 2, 4}) > MIXED_R_HAT);
    assert_close(trace_effective_size((Trace){stuck, 2, 4}), 1, 0);
}

// Two modes of equal share, one of them across +-pi. Each of four chains stays in one.
static relocd_sampler_diagnostic assess_samples(size_t chains_in_first) {
    Modes modes = {.count = 2, .weights = {0.5, 0.5}, .draws = 1000};
    for (int m = 0; m < 2; m++)
        modes.items[m] = (Gaussian){{m * 9, 0, m * PI}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 0.1}}};
    static Pose poses[2000];
    Random random = random_seeded(1);
    for (size_t i = 0; i < 2000; i++)
        poses[i] = gaussian_draw(&modes.items[i / 500 >= chains_in_first], &random);
    Samples samples = {.poses = poses, .count = 2000, .chains.chain_count = 4};
    assert_ok(assess_mixing(TEST_CONTEXT, &modes, &samples));
    assert_compare(samples.chains.r_hat, <, 1.01);
    assert_compare(samples.effective_sample_size, >, 1200);
    assert_close(samples.chains.mode_weight_error, fabs((double)chains_in_first / 4 - 0.5), 1e-3);
    return samples.diagnostic;
}

static void mixing_is_assessed_separately_from_mode_weights(void **) {
    assert_int_equal(assess_samples(2), RELOCD_DIAGNOSTIC_NONE);
    assert_int_equal(assess_samples(1), RELOCD_DIAGNOSTIC_WRONG_MODE_WEIGHTS);
    assert_int_equal(assess_samples(0), RELOCD_DIAGNOSTIC_WRONG_MODE_WEIGHTS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_effective_size_matches_the_closed_form),
        cmocka_unit_test(drift_and_disagreement_show),
        cmocka_unit_test(mixing_is_assessed_separately_from_mode_weights)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
