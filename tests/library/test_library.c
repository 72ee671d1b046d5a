// The library through its public header alone.
#include "core/relocd.h"
#include "tests/support/unit.h"

#include <string.h>

static const relocd_pose TRUE_POSE = {9.3, 3.6, 0.7};
static const relocd_landmark LANDMARKS[] = {{{8, 2}, "a"}, {{11, 5}, "b"}, {{9, 6}, "c"}};

typedef struct {
    relocd_map *map;
    relocd_simulation simulation;
} Fixture;

static relocd_status create_fixture(const relocd_context *context, Fixture *fixture) {
    *fixture = (Fixture){};
    relocd_grid grid;
    relocd_status status = relocd_generate_warehouse(context, 12, 8, 0.1, 1, &grid);
    if (status == RELOCD_OK)
        status =
            relocd_map_create(context, &(relocd_map_layers){&grid, LANDMARKS, 3}, &fixture->map);
    relocd_grid_free(&grid);
    const relocd_scanner_config scanner = relocd_get_default_scanner_config();
    return status == RELOCD_OK ? relocd_simulate(context, fixture->map, &scanner, &TRUE_POSE, 1,
                                                 &fixture->simulation)
                               : status;
}

static void free_fixture(Fixture *fixture) {
    relocd_simulation_free(&fixture->simulation);
    relocd_map_destroy(fixture->map);
}

static relocd_status run_localize(const relocd_context *context, const Fixture *fixture) {
    const relocd_localize_config config = relocd_get_default_localize_config();
    relocd_localization_result result;
    const relocd_status status = relocd_localize(context, (const relocd_map *[]){fixture->map}, 1,
                                                 &fixture->simulation.perception, &config, &result);
    if (status == RELOCD_OK) {
        assert_int_equal(result.status, RELOCD_LOCALIZED);
        assert_close(result.hypotheses->pose.x, TRUE_POSE.x, 0.1);
    }
    relocd_localization_result_free(&result);
    return status;
}

static relocd_status run_samplers(const relocd_context *context, const Fixture *fixture) {
    const relocd_posterior_config config = relocd_get_default_posterior_config();
    relocd_posterior *posterior = nullptr;
    relocd_status status = relocd_posterior_create(
        context, fixture->map, &fixture->simulation.perception, &config, &posterior);
    relocd_sampler_config sampler = relocd_get_default_sampler_config();
    sampler.method = RELOCD_METHOD_METROPOLIS;
    sampler.sample_count = 64;
    relocd_samples samples = {};
    if (status == RELOCD_OK)
        status = relocd_posterior_sample(context, posterior, &sampler, &samples);
    relocd_histogram histogram = {};
    if (status == RELOCD_OK)
        status = relocd_posterior_compute_histogram(context, posterior,
                                                    &(relocd_histogram_config){}, &histogram);
    relocd_histogram_free(&histogram);
    relocd_samples_free(&samples);
    relocd_posterior_destroy(posterior);
    return status;
}

static relocd_status run_belief(const relocd_context *context, const Fixture *fixture) {
    const relocd_belief_config config = relocd_get_default_belief_config();
    const relocd_belief_start start = {.type = RELOCD_START_POSE, .pose = TRUE_POSE};
    const relocd_update update = {.perception = &fixture->simulation.perception};
    relocd_belief_report report;
    relocd_belief *belief = nullptr;
    relocd_belief *next = nullptr;
    relocd_status status =
        relocd_belief_create(context, fixture->map, &config, &start, &belief, &report);
    if (status == RELOCD_OK)
        status = relocd_belief_update(context, belief, fixture->map, &update, &next, &report);
    assert_int_equal(next != nullptr, status == RELOCD_OK);
    relocd_belief_destroy(next);
    relocd_belief_destroy(belief);
    return status;
}

typedef relocd_status (*Operation)(const relocd_context *context, const Fixture *fixture);

static relocd_status run_fixture(const relocd_context *context, const Fixture *) {
    Fixture fixture;
    const relocd_status status = create_fixture(context, &fixture);
    free_fixture(&fixture);
    return status;
}

static void test_quota_limits_each_operation_without_leaks(void **) {
    Fixture fixture;
    assert_ok(create_fixture(nullptr, &fixture));
    const Operation operations[] = {run_fixture, run_localize, run_samplers, run_belief};
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        size_t failure_count = 0;
        for (size_t max_bytes = 64;; max_bytes += max_bytes / 2) {
            relocd_context context = relocd_get_default_context();
            assert_ok(relocd_quota_create(max_bytes, &context.quota));
            const relocd_status status = operations[i](&context, &fixture);
            assert_int_equal(relocd_quota_get_used_bytes(context.quota), 0);
            relocd_quota_destroy(context.quota);
            if (status == RELOCD_OK)
                break;
            assert_int_equal(status, RELOCD_OUT_OF_MEMORY);
            failure_count++;
        }
        assert_compare(failure_count, >, 10);
    }
    free_fixture(&fixture);
}

static void test_quota_counts_a_map_until_it_is_destroyed(void **) {
    relocd_context context = relocd_get_default_context();
    assert_ok(relocd_quota_create(SIZE_MAX, &context.quota));
    Fixture fixture;
    assert_ok(create_fixture(&context, &fixture));
    relocd_simulation_free(&fixture.simulation);
    const relocd_map_info info = relocd_map_get_info(fixture.map);
    assert_close((double)relocd_quota_get_used_bytes(context.quota) / (double)info.memory_bytes, 1,
                 0.02);
    assert_int_equal(info.layers.landmark_count, 3);
    assert_int_equal(info.layers.grid->width, 122);
    free_fixture(&fixture);
    assert_int_equal(relocd_quota_get_used_bytes(context.quota), 0);
    relocd_quota_destroy(context.quota);
}

static void test_invalid_arguments_are_rejected_with_a_reason(void **) {
    Fixture fixture;
    assert_ok(create_fixture(nullptr, &fixture));
    const relocd_map *maps[] = {fixture.map};
    relocd_localization_result result;
    relocd_localize_config config = relocd_get_default_localize_config();
    assert_null(relocd_validate_localize_config(&config));

    const relocd_scan scan = {.ranges = (double[]){1, -1}, .range_count = 2};
    const relocd_perception negative_range = {.scans = &scan, .scan_count = 1};
    assert_non_null(strstr(relocd_validate_perception(&negative_range), "ranges"));
    assert_int_equal(relocd_localize(nullptr, maps, 1, &negative_range, &config, &result),
                     RELOCD_INVALID_ARGUMENT);

    config.model.sigma = -1;
    assert_non_null(strstr(relocd_validate_localize_config(&config), "sigma"));
    assert_int_equal(
        relocd_localize(nullptr, maps, 1, &fixture.simulation.perception, &config, &result),
        RELOCD_INVALID_ARGUMENT);
    assert_non_null(relocd_validate_context(&(relocd_context){.isa = RELOCD_ISA_COUNT}));
    assert_non_null(relocd_validate_belief_config(&(relocd_belief_config){}));
    assert_non_null(relocd_validate_map_layers(&(relocd_map_layers){}));
    free_fixture(&fixture);
}

static void test_beam_model_is_not_applicable_without_a_grid(void **) {
    relocd_map *map = nullptr;
    assert_ok(relocd_map_create(nullptr, &(relocd_map_layers){nullptr, LANDMARKS, 3}, &map));
    relocd_model_config model = relocd_get_default_model_config();
    model.type = RELOCD_MODEL_BEAM;
    const relocd_perception perception = {.points = &(relocd_point){1, 0}, .point_count = 1};
    relocd_likelihood *likelihood = nullptr;
    assert_int_equal(relocd_likelihood_create(nullptr, map, &perception, &model, &likelihood),
                     RELOCD_NOT_APPLICABLE);
    relocd_map_destroy(map);
}

static double evaluate_at(const relocd_map *map, relocd_perception perception, relocd_pose pose,
                          relocd_measurement_class *classes) {
    const relocd_model_config model = relocd_get_default_model_config();
    relocd_likelihood *likelihood = nullptr;
    assert_ok(relocd_likelihood_create(nullptr, map, &perception, &model, &likelihood));
    double log_likelihood = 0;
    relocd_likelihood_evaluate(likelihood, &pose, 1, &log_likelihood);
    relocd_likelihood_classify(likelihood, pose, classes);
    relocd_likelihood_destroy(likelihood);
    return log_likelihood;
}

static void test_likelihood_of_a_mixed_perception_is_the_sum_of_its_parts(void **) {
    Fixture fixture;
    assert_ok(create_fixture(nullptr, &fixture));
    const relocd_pose tag = relocd_get_relative_pose(TRUE_POSE, (relocd_pose){8, 2, 0});
    const relocd_observation observations[] = {{hypot(tag.x, tag.y), atan2(tag.y, tag.x), "a", 0},
                                               {1, 2, "b", 0}};
    const relocd_perception scan = fixture.simulation.perception;
    const relocd_perception tags = {.observations = observations, .observation_count = 2};
    relocd_perception both = scan;
    both.observations = observations;
    both.observation_count = 2;

    relocd_measurement_class classes[362];
    const relocd_pose pose = relocd_compose_poses(TRUE_POSE, (relocd_pose){0.03, -0.02, 0.01});
    const double expected = evaluate_at(fixture.map, scan, pose, classes) +
                            evaluate_at(fixture.map, tags, pose, classes);
    assert_close(evaluate_at(fixture.map, both, pose, classes), expected, 1e-9);
    assert_int_equal(classes[360], RELOCD_MEASUREMENT_EXPLAINED);
    assert_int_equal(classes[361], RELOCD_MEASUREMENT_UNMAPPED);

    fixture.simulation.perception = both;
    assert_ok(run_localize(nullptr, &fixture));
    free_fixture(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_quota_limits_each_operation_without_leaks),
        cmocka_unit_test(test_quota_counts_a_map_until_it_is_destroyed),
        cmocka_unit_test(test_invalid_arguments_are_rejected_with_a_reason),
        cmocka_unit_test(test_beam_model_is_not_applicable_without_a_grid),
        cmocka_unit_test(test_likelihood_of_a_mixed_perception_is_the_sum_of_its_parts),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
