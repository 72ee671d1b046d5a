// Runs global localization in a test.
#pragma once

#include "core/localize/localize.h"
#include "core/localize/prior_weights.h"
#include "tests/support/contexts.h"
#include "tests/support/unit.h"

typedef struct {
    const Map *maps[2];
    size_t map_count;
    const Perception *perception;
    LocalizeConfig config;
} Query;

static inline Query make_query(const Map *map, const Perception *perception) {
    return (Query){{map}, 1, perception, relocd_get_default_localize_config()};
}

// `context` may be nullptr.
static inline LocalizationResult run_localize(const Query *query, const Context *context) {
    LocalizationResult result;
    assert_ok(relocd_localize(context, query->maps, query->map_count, query->perception,
                              &query->config, &result));
    return result;
}

static inline double get_position_error(Pose pose, Pose truth) {
    return hypot(pose.x - truth.x, pose.y - truth.y);
}

static inline double get_heading_error(Pose pose, Pose truth) {
    return fabs(angle_wrap(pose.theta - truth.theta));
}

static inline void assert_best_pose(const LocalizationResult *result, Pose truth,
                                    Tolerance tolerance) {
    assert_compare(result->hypothesis_count, >, 0);
    assert_compare(get_position_error(result->hypotheses[0].pose, truth), <=, tolerance.distance);
    assert_compare(get_heading_error(result->hypotheses[0].pose, truth), <=, tolerance.angle);
}

static inline void assert_localized_at(const Query *query, Pose truth, Tolerance tolerance) {
    LocalizationResult result = run_localize(query, nullptr);
    assert_best_pose(&result, truth, tolerance);
    assert_compare(result.probability, >=, query->config.thresholds.min_probability);
    assert_int_equal(result.status, RELOCD_LOCALIZED);
    relocd_localization_result_free(&result);
}

// Returns the probability of the hypotheses within the tolerance of `pose`.
static inline double compute_probability_at(const Query *query, Pose pose) {
    LocalizationResult result = run_localize(query, nullptr);
    double probability = 0;
    for (size_t i = 0; i < result.hypothesis_count; i++)
        if (is_within_tolerance(query->config.thresholds.tolerance, result.hypotheses[i].pose,
                                pose))
            probability += result.hypotheses[i].probability;
    relocd_localization_result_free(&result);
    return probability;
}

// A posterior with the prior components that it points to.
typedef struct {
    Posterior posterior;
    PriorComponent *components;
} QueryPosterior;

// Initializes the posterior of `query` on its first map, relative to the off-map likelihood.
static inline void init_query_posterior(const Query *query, QueryPosterior *bound) {
    MapSearchRequest request = {.maps = query->maps,
                                .map_count = 1,
                                .perception = query->perception,
                                .config = &query->config};
    assert_ok(compute_prior_components(TEST_CONTEXT, &request, &bound->components));
    request.components = bound->components;
    request.component_count = query->config.prior_count;
    assert_ok(init_map_posterior(TEST_CONTEXT, &request, 0, &bound->posterior));
}

static inline void free_query_posterior(QueryPosterior *bound) {
    posterior_free(&bound->posterior);
    memory_free(bound->components);
}

// `prior` must outlive `query`.
static inline void set_prior(Query *query, const relocd_prior *prior) {
    query->config.priors = prior;
    query->config.prior_count = 1;
}

static inline relocd_prior make_prior(Pose mean, double sigma_xy, double sigma_theta,
                                      double confidence) {
    const Covariance covariance = {
        {{square(sigma_xy), 0, 0}, {0, square(sigma_xy), 0}, {0, 0, square(sigma_theta)}}};
    return (relocd_prior){{mean, covariance}, confidence, RELOCD_ANY_MAP};
}

static inline size_t count_three_workers(void *) {
    return 3;
}

static inline void run_tasks_in_reverse(void *recorded_task_count, relocd_task task, void *argument,
                                        size_t task_count) {
    *(size_t *)recorded_task_count = task_count;
    while (task_count-- > 0)
        task(argument, task_count);
}

static inline void assert_same_result(const Query *query, const Context *context,
                                      const LocalizationResult *expected) {
    LocalizationResult result = run_localize(query, context);
    assert_int_equal(result.hypothesis_count, expected->hypothesis_count);
    assert_memory_equal(result.hypotheses, expected->hypotheses,
                        result.hypothesis_count * sizeof(Hypothesis));
    assert_memory_equal(result.samples, expected->samples,
                        query->config.sample_count * sizeof(Pose));
    relocd_localization_result_free(&result);
}

// Asserts that each instruction set, and several workers, give the result that it returns.
static inline LocalizationResult run_localize_in_all_contexts(const Query *query) {
    const LocalizationResult expected = run_localize(query, nullptr);
    for (Isa isa = RELOCD_ISA_BASELINE; isa < RELOCD_ISA_COUNT; isa++)
        if (relocd_is_isa_supported(isa))
            assert_same_result(query, &(Context){.isa = isa}, &expected);
    size_t worker_count = 0;
    const Context parallel = {
        .isa = relocd_get_best_isa(),
        .executor = {count_three_workers, run_tasks_in_reverse, &worker_count}};
    assert_same_result(query, &parallel, &expected);
    assert_compare(worker_count, >, 1);
    return expected;
}
