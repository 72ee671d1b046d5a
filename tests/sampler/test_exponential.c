// The samplers on a density that is no posterior: 0.5 exp(-0.5 x) on [0, 10], flat in y and theta
// over a square of area 1. Everything about it is known in closed form.
#include "core/sampler/sample.h"
#include "tests/support/contexts.h"
#include "tests/support/unit.h"

constexpr double MASS = 0.993262053; // 1 - exp(-5)
constexpr double MEAN = 1.932163451; // 2 - 10 exp(-5) / MASS

static double log_density_at(Pose pose) {
    const bool inside =
        pose.x >= 0 && pose.x <= 10 && fabs(pose.y) <= 0.5 && fabs(pose.theta) <= 0.5;
    return inside ? log(0.5) - 0.5 * pose.x : -INFINITY;
}

static void evaluate(void *user_data, const Pose *poses, size_t count, const double *needed,
                     double *log_densities) {
    (void)needed;
    (void)user_data;
    for (size_t i = 0; i < count; i++)
        log_densities[i] = log_density_at(poses[i]);
}

static void bound(void *user_data, Box *boxes, size_t count, double log_threshold) {
    (void)user_data;
    (void)log_threshold;
    for (size_t i = 0; i < count; i++) {
        boxes[i].log_density = log_density_at(boxes[i].centre);
        boxes[i].log_upper_bound = log(0.5) - 0.5 * (boxes[i].centre.x - boxes[i].half.x);
    }
}

static const Density DENSITY = {.evaluate = evaluate,
                                .bound = bound,
                                .root = {.centre = {5, 0, 0}, .half = {5, 0.5, 0.5}},
                                .axis = {1, 0},
                                .rotation_radius = 1};

static Status run(const SamplerConfig *config, const Context *context, Samples *samples) {
    Target target = {.cost = 10};
    assert_ok(envelope_from_root(TEST_CONTEXT, &target.envelope, &DENSITY));
    const Status status = sample_target(&target, config, context, samples);
    envelope_free(&target.envelope);
    return status;
}

static SamplerConfig make_config(relocd_sampling_method method, size_t count) {
    SamplerConfig config = relocd_get_default_sampler_config();
    config.method = method;
    config.sample_count = count;
    return config;
}

// Holds the samples against the mean and the distribution function, and frees them.
static Samples assess_samples(const SamplerConfig *config, Samples samples, double slack) {
    assert_int_equal(samples.count, config->sample_count);
    assert_int_equal(samples.diagnostic, RELOCD_DIAGNOSTIC_NONE);
    double mean = 0;
    double below[10] = {};
    for (size_t i = 0; i < samples.count; i++) {
        const double weight = samples.weights ? samples.weights[i] : 1 / (double)samples.count;
        mean += weight * samples.poses[i].x;
        for (int x = 0; x < 10; x++)
            below[x] += samples.poses[i].x < x ? weight : 0;
    }
    assert_close(mean, MEAN, 4 * slack);
    for (int x = 0; x < 10; x++)
        assert_close(below[x], (1 - exp(-0.5 * x)) / MASS, slack);
    relocd_samples_free(&samples);
    return samples;
}

static Samples check(const SamplerConfig *config, double slack) {
    Samples samples;
    assert_ok(run(config, &(Context){}, &samples));
    return assess_samples(config, samples, slack);
}

// The boxes reach to x = 1, and the envelope levels to 3 and 6, so each layer holds much of the
// mass.
static void draws_from_envelope_levels_are_exact(void **) {
    Boxes boxes = {};
    Box *first = boxes_reserve(TEST_CONTEXT, &boxes, 1);
    assert_non_null(first);
    *first = (Box){.centre = {0.5, 0, 0}, .half = {0.5, 0.5, 0.5}};
    bound(nullptr, first, ++boxes.count, -INFINITY);
    Target target = {.cost = 10};
    Envelope *envelope = &target.envelope;
    envelope_from_boxes(envelope, &DENSITY, boxes, log_density_at((Pose){1, 0, 0}));
    envelope->is_exact = true;
    Pose centres[] = {{1.5, 0, 0}, {4.5, 0, 0}};
    for (size_t count = 1; count <= 2; count++)
        envelope->levels[envelope->level_count++] = (EnvelopeLevel){
            centres, count, {1.5, 0.5, 0.5}, log_density_at((Pose){3 * (double)count, 0, 0})};
    const relocd_sampling_method methods[] = {RELOCD_METHOD_EXACT, RELOCD_METHOD_IMPORTANCE};
    for (size_t i = 0; i < 2; i++) {
        const SamplerConfig config = make_config(methods[i], 100000);
        Samples samples;
        assert_ok(sample_target(&target, &config, &(Context){}, &samples));
        assert_close(assess_samples(&config, samples, 0.006).log_evidence, log(MASS), 0.01);
    }
    memory_free(envelope->boxes.items);
}

static void rejection_with_k_5_accepts_a_fifth(void **) {
    SamplerConfig config = make_config(RELOCD_METHOD_REJECTION, 50000);
    config.log_k = log(5);
    assert_close(check(&config, 0.008).acceptance_rate, 0.199, 0.003);
    config.log_k = NAN;
    assert_close(exp(check(&config, 0.008).log_k), 5, 1e-5);
}

static void too_small_a_k_is_refused(void **) {
    // The first is caught before any draw, and the second only by a proposal.
    const double ks[] = {1, 4.95};
    for (int i = 0; i < 2; i++) {
        SamplerConfig config = make_config(RELOCD_METHOD_REJECTION, i == 0 ? 1 : 5000);
        config.log_k = log(ks[i]);
        Samples samples;
        assert_int_equal(run(&config, &(Context){}, &samples), RELOCD_TOO_LARGE);
        assert_int_equal(samples.diagnostic, RELOCD_DIAGNOSTIC_K_TOO_SMALL);
        assert_close(exp(samples.log_k), 5, 1e-5);
    }
}

static void a_gaussian_proposal_is_corrected_for(void **) {
    // Its heading is so wide that some draws turn more than half round.
    const Covariance wide = {{{16, 0, 1}, {0, 0.2, 0}, {1, 0, 4}}};
    for (relocd_sampling_method method = RELOCD_METHOD_REJECTION;
         method <= RELOCD_METHOD_IMPORTANCE; method++) {
        SamplerConfig config =
            make_config(method, method == RELOCD_METHOD_REJECTION ? 10000 : 200000);
        config.proposal = RELOCD_PROPOSAL_GAUSSIAN;
        config.gaussian = (relocd_gaussian){{2, 0.1, 0.3}, wide};
        assert_close(check(&config, 0.018).log_evidence, log(MASS), 0.04);
    }
}

static void one_cold_chain_of_each_kind_finds_its_way(void **) {
    for (relocd_sampling_method method = RELOCD_METHOD_METROPOLIS; method < RELOCD_METHOD_COUNT;
         method++) {
        SamplerConfig config = make_config(method, 20000);
        config.chain_count = 1;
        config.thin = method <= RELOCD_METHOD_METROPOLIS_HASTINGS ? 10 : 2;
        config.initial = &(Pose){9.9, 0, 0};
        // Without its correction, a grid this coarse would be far off.
        config.steps = (Pose){5, 1, 1};
        check(&config, 0.018);
    }
}

static void a_cancelled_job_returns_its_partial_result(void **) {
    for (relocd_sampling_method method = 0; method < RELOCD_METHOD_COUNT; method++) {
        bool partial = false;
        for (int remaining_checks = 0; remaining_checks < 150;
             remaining_checks += 1 + remaining_checks / 2) {
            int left = remaining_checks;
            SamplerConfig config = make_config(method, 1000000);
            config.chain_count = 3;
            config.max_seconds = 1e3;
            config.steps = (Pose){1, 1, 1};
            Samples samples;
            assert_ok(run(&config,
                          &(Context){.is_cancelled = count_down_checks, .user_data = &left},
                          &samples));
            assert_true(samples.complete == (samples.count == config.sample_count));
            assert_compare(left, >, -8);
            for (size_t i = 0; i < samples.count; i += 97)
                assert_compare(log_density_at(samples.poses[i]), >, -INFINITY);
            partial |= samples.count > 0 && !samples.complete;
            relocd_samples_free(&samples);
        }
        assert_true(partial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_from_envelope_levels_are_exact),
        cmocka_unit_test(rejection_with_k_5_accepts_a_fifth),
        cmocka_unit_test(too_small_a_k_is_refused),
        cmocka_unit_test(a_gaussian_proposal_is_corrected_for),
        cmocka_unit_test(one_cold_chain_of_each_kind_finds_its_way),
        cmocka_unit_test(a_cancelled_job_returns_its_partial_result)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
