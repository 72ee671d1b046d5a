// Starting, summarizing and changing a belief, and the arithmetic of one update.
#include "core/model/likelihood.h"
#include "tests/filter/tracking.h"
#include "tests/support/contexts.h"

static Map *create_corner_map(void) {
    const Landmark landmarks[] = {{{0, 0}, "a"}, {{6, 0}, "b"}, {{0, 4}, "c"}};
    Map *map = create_landmark_map(landmarks, 3);
    return map;
}

static Covariance make_diagonal_covariance(double xy, double theta) {
    return (Covariance){{{square(xy), 0, 0}, {0, square(xy), 0}, {0, 0, square(theta)}}};
}

static Belief create_particle_belief(const BeliefConfig *config, const Map *map,
                                     const Particles *particles) {
    return create_belief(
        config, map,
        (BeliefStart){.type = RELOCD_START_PARTICLES,
                      .particles = {particles->poses, particles->log_weights, particles->count}});
}

static void add_cluster(Particles *all, Pose mean, double sigma, double weight) {
    const Gaussian gaussian = {mean, {{sigma}, {0, sigma}, {0, 0, 0.03}}};
    Particles cluster;
    assert_ok(
        particles_from_gaussian(TEST_CONTEXT, &cluster, &gaussian, 2000, &(Random){all->count}));
    assert_ok(particles_append(TEST_CONTEXT, all, &cluster, log(weight)));
    particles_free(&cluster);
}

static void test_clusters_stay_separate_across_heading_wrap(void **) {
    Map *map = create_corner_map();
    const BeliefConfig config = relocd_get_default_belief_config();
    Particles particles = {};
    add_cluster(&particles, (Pose){1, 1, 0}, 0.04, 3);
    add_cluster(&particles, (Pose){4, 1, PI}, 0.1, 7);
    Belief belief = create_particle_belief(&config, map, &particles);
    assert_same_particles(&belief.particles, &particles);
    const Hypothesis *hypotheses = belief.state.summary.hypotheses;
    assert_int_equal(belief.state.summary.hypothesis_count, 2);
    assert_int_equal(belief.state.summary.status, RELOCD_AMBIGUOUS);
    assert_true(
        is_within_tolerance((Tolerance){0.01, 0.005}, hypotheses[0].pose, (Pose){4, 1, PI}));
    assert_close(hypotheses[0].probability, 0.7, 1e-3);
    assert_close(sqrt(hypotheses[0].covariance.at[0][0]), 0.1, 0.005);
    assert_close(sqrt(hypotheses[0].covariance.at[2][2]), 0.03, 0.002);
    assert_close(sqrt(hypotheses[1].covariance.at[0][0]), 0.04, 0.002);
    particles_free(&particles);
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_kld_count_grows_with_covariance(void **) {
    Map *map = create_room_map(6, 4);
    const BeliefConfig config = relocd_get_default_belief_config();
    const Covariance exact = {};
    const Covariance wide = make_diagonal_covariance(0.5, 0.3);
    Belief exact_belief =
        create_belief(&config, map, (BeliefStart){.pose = {2, 2, 7}, .covariance = &exact});
    Belief wide_belief =
        create_belief(&config, map, (BeliefStart){.pose = {2, 2, 0}, .covariance = &wide});
    assert_int_equal(exact_belief.particles.count, config.min_particles);
    assert_close(exact_belief.state.summary.hypotheses[0].pose.theta, 7 - TAU, 1e-12);
    assert_int_equal(exact_belief.state.summary.status, RELOCD_LOCALIZED);
    assert_compare(wide_belief.particles.count, >, 1000);
    assert_true(wide_belief.state.summary.status == RELOCD_AMBIGUOUS);
    belief_free(&exact_belief);
    belief_free(&wide_belief);
    relocd_map_destroy(map);
}

static void test_region_start_is_uniform_or_rejected(void **) {
    Map *map = create_room_map(6, 4);
    const BeliefConfig config = relocd_get_default_belief_config();
    BeliefStart start = {.type = RELOCD_START_REGION, .region = relocd_get_unbounded_region()};
    start.region.x = (Interval){4, 20};
    Belief belief = create_belief(&config, map, start);
    Region part = relocd_get_unbounded_region();
    part.x = (Interval){5.5, 6};
    assert_close(particles_probability_in(&belief.particles, &part), 0.25, 0.02);
    belief_free(&belief);

    const Context context = relocd_get_default_context();
    BeliefReport report;
    start.region.x = (Interval){10, 20};
    assert_int_equal(belief_create(&config, map, &start, &context, &belief, &report),
                     RELOCD_IMPOSSIBLE);
    start = (BeliefStart){.covariance = &(Covariance){{{1, 2, 0}, {2, 1, 0}, {0, 0, 1}}}};
    assert_int_equal(belief_create(&config, map, &start, &context, &belief, &report),
                     RELOCD_IMPOSSIBLE);
    relocd_map_destroy(map);
}

typedef struct {
    double mean, variance;
} Moments;

// Along x, of a Gaussian prior times the likelihood, by summing on a grid.
static Moments integrate_posterior(const Map *map, const Perception *perception,
                                   const ModelConfig *model, const Gaussian *prior) {
    constexpr int STEP_COUNT = 40;
    Likelihood *likelihood = nullptr;
    assert_ok(likelihood_create(TEST_CONTEXT, map, perception, model, nullptr, &likelihood));
    double sums[3] = {};
    for (int cell = 0; cell < STEP_COUNT * STEP_COUNT; cell++) {
        const int row = cell / STEP_COUNT;
        Pose poses[STEP_COUNT];
        double scores[STEP_COUNT];
        for (int i = 0; i < STEP_COUNT; i++)
            poses[i] =
                (Pose){1.7 + 0.015 * (cell % STEP_COUNT), 0.7 + 0.015 * row, -0.1 + 0.005 * i};
        relocd_likelihood_evaluate(likelihood, poses, STEP_COUNT, scores);
        for (int i = 0; i < STEP_COUNT; i++) {
            const double weight = exp(scores[i] - square(gaussian_distance(prior, poses[i])) / 2);
            sums[0] += weight;
            sums[1] += weight * poses[i].x;
            sums[2] += weight * square(poses[i].x);
        }
    }
    relocd_likelihood_destroy(likelihood);
    return (Moments){sums[1] / sums[0], sums[2] / sums[0] - square(sums[1] / sums[0])};
}

// Both the summary and the particles must have the moments of the posterior.
static void test_each_method_matches_integrated_posterior(void **) {
    constexpr int RUN_COUNT = 30;
    enum { FEW_PARTICLES, MANY_PARTICLES, BY_REJECTION, VARIANT_COUNT };
    Map *map = create_corner_map();
    const Observation observations[] = {{hypot(2, 1), atan2(-1, -2), "a", 0},
                                        {hypot(4, 1), atan2(-1, 4), "b", 0}};
    const Perception perception = {.observation_count = 2, .observations = observations};
    BeliefConfig config = relocd_get_default_belief_config();
    config.model.sigma_range = 0.06;
    config.model.sigma_bearing = 0.015;
    config.model.outlier = 0;
    config.recovery = false;
    const Covariance spread = make_diagonal_covariance(0.12, 0.06);
    const BeliefStart start = {.pose = {2.15, 1, 0.02}, .covariance = &spread};
    Gaussian prior;
    assert_true(gaussian_init(&prior, start.pose, &spread));
    const Moments expected = integrate_posterior(map, &perception, &config.model, &prior);
    const Context context = relocd_get_default_context();
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        config.min_particles = config.max_particles = variant == FEW_PARTICLES ? 100 : 1500;
        const relocd_update_method method =
            variant == BY_REJECTION ? RELOCD_UPDATE_REJECTION : RELOCD_UPDATE_IMPORTANCE;
        Moments summarized = {};
        Moments sampled = {};
        for (uint64_t seed = 0; seed < RUN_COUNT; seed++) {
            Belief belief;
            BeliefReport report;
            BeliefStart seeded_start = start;
            seeded_start.seed = seed;
            assert_ok(belief_create(&config, map, &seeded_start, &context, &belief, &report));
            report = apply_update(&belief, map,
                                  (BeliefUpdate){.perception = &perception, .method = method});
            assert_int_equal(belief.particles.count, config.max_particles);
            assert_int_equal(report.acceptance_count,
                             variant == BY_REJECTION ? config.max_particles : 0);
            summarized.mean += belief.state.summary.hypotheses[0].pose.x / RUN_COUNT;
            summarized.variance += (belief.state.summary.hypotheses[0].covariance.at[0][0] -
                                    square(belief.state.map_sigma)) /
                                   RUN_COUNT;
            for (size_t i = 0; i < belief.particles.count; i++) {
                const double weight = exp(belief.particles.log_weights[i]) / RUN_COUNT;
                sampled.mean += weight * belief.particles.poses[i].x;
                sampled.variance += weight * square(belief.particles.poses[i].x - expected.mean);
            }
            belief_free(&belief);
        }
        assert_close(summarized.mean, expected.mean, 0.004);
        assert_close(summarized.variance / expected.variance, 1, 0.12);
        assert_close(sampled.mean, expected.mean, 0.004);
        assert_close(sampled.variance / expected.variance, 1, 0.12);
    }
    relocd_map_destroy(map);
}

static void test_zero_likelihood_is_lost_without_reset(void **) {
    Map *map = create_corner_map();
    BeliefConfig config = relocd_get_default_belief_config();
    config.model.outlier = 0;
    const Observation observations[] = {{1, 0, "a", 0}, {1, 0.1, "b", 0}, {3, 1, "unheard of", 0}};
    const Context context = relocd_get_default_context();
    for (size_t count = 2; count <= 3; count++) {
        const Perception perception = {.observation_count = count, .observations = observations};
        Belief belief = create_belief(&config, map, (BeliefStart){.pose = {2, 2, 0}});
        Belief next;
        BeliefReport report;
        const BeliefUpdate rejection = {.perception = &perception,
                                        .method = RELOCD_UPDATE_REJECTION};
        assert_int_equal(belief_update(&belief, map, &rejection, &context, &next, &report),
                         RELOCD_IMPOSSIBLE);
        assert_compare(report.attempt_count, >, 0);
        assert_true(report.acceptance_count == 0);
        apply_update(&belief, map, (BeliefUpdate){.perception = &perception});
        assert_int_equal(belief.state.summary.status, RELOCD_LOST);
        assert_close(belief.state.summary.hypotheses[0].probability, 0, 1e-6);
        assert_close(get_position_error(&belief, (Pose){2, 2, 0}), 0, 0.1);
        belief_free(&belief);
    }
    relocd_map_destroy(map);
}

static void test_plain_filter_keeps_particles_when_lost(void **) {
    Map *map = create_corner_map();
    BeliefConfig config = relocd_get_default_belief_config();
    config.model.outlier = 0;
    config.resampling.condition = RELOCD_RESAMPLE_NEVER;
    config.recovery = false;
    const Pose poses[] = {{2, 2, 0}, {2.1, 2, 0}, {2, 2.1, 0}};
    const double weights[] = {0.5, 0.3, 0.2};
    Particles given = make_particles(poses, weights, 3);
    Belief belief = create_particle_belief(&config, map, &given);
    const Observation observations[] = {{1, 0, "a", 0}, {1, 0.1, "b", 0}};
    const Perception perception = {.observation_count = 2, .observations = observations};
    assert_false(apply_update(&belief, map, (BeliefUpdate){.perception = &perception}).resampled);
    assert_int_equal(belief.state.summary.status, RELOCD_LOST);
    assert_int_equal(belief.particles.count, 3);
    assert_memory_equal(belief.particles.poses, poses, sizeof poses);
    // A perception from off the map says nothing of which particle is right.
    for (size_t i = 0; i < 3; i++)
        assert_close(exp(belief.particles.log_weights[i]), weights[i], 1e-6);
    particles_free(&given);
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_odometry_reference_is_first_pose_or_reset(void **) {
    Map *map = create_corner_map();
    const BeliefConfig config = relocd_get_default_belief_config();
    Belief belief = create_belief(&config, map, (BeliefStart){.pose = {1, 1, PI / 2}});
    apply_update(&belief, map, (BeliefUpdate){.odometry = &(Pose){50, 60, PI}});
    apply_update(&belief, map, (BeliefUpdate){.odometry = &(Pose){49, 60, PI}});
    apply_update(&belief, map,
                 (BeliefUpdate){.odometry = &(Pose){0, 0, 0}, .odometry_reset = true});
    apply_update(&belief, map, (BeliefUpdate){.odometry = &(Pose){-0.25, 0, 0}});
    assert_close(get_position_error(&belief, (Pose){1, 1.75, 0}), 0, 1e-9);
    const Context context = relocd_get_default_context();
    Belief next;
    BeliefReport report;
    assert_int_equal(belief_update(&belief, map, &(BeliefUpdate){.delta = &(Pose){1e300, 0, 0}},
                                   &context, &next, &report),
                     RELOCD_TOO_LARGE);
    belief_free(&belief);
    relocd_map_destroy(map);
}

static void test_transform_and_resample(void **) {
    Map *map = create_corner_map();
    const BeliefConfig config = relocd_get_default_belief_config();
    Belief belief = create_belief(&config, map, (BeliefStart){.pose = {1, 0, 0}});
    Belief moved;
    Belief min_size;
    assert_ok(belief_transform(TEST_CONTEXT, &belief, (Pose){5e5, 5.4e6, PI / 2}, &moved));
    assert_ok(belief_resample(TEST_CONTEXT, &moved, 50, &min_size));
    assert_close(moved.particles.poses[3].y, 5.4e6 + belief.particles.poses[3].x, 1e-8);
    assert_close(get_position_error(&min_size, (Pose){5e5, 5.4e6 + 1, 0}), 0, 1e-8);
    assert_int_equal(min_size.particles.count, 50);
    assert_close(min_size.state.summary.effective_sample_size, 50, 1e-9);
    belief_free(&belief);
    belief_free(&moved);
    belief_free(&min_size);
    relocd_map_destroy(map);
}

static void test_restored_belief_is_identical_on_each_isa(void **) {
    Map *map = create_warehouse_map(16, 10, 1);
    Robot robot;
    robot_init(&robot, map, 1);
    Belief belief = create_robot_belief(&robot);
    for (int i = 0; i < 12; i++) {
        Belief restored = {.state = belief.state};
        assert_ok(particles_append(TEST_CONTEXT, &restored.particles, &belief.particles, 0));
        robot_wander(&robot, 0.4);
        update_from_robot(&belief, &robot);
        const Context context = {.isa = relocd_is_isa_supported((Isa)(i % RELOCD_ISA_COUNT))
                                            ? (Isa)(i % RELOCD_ISA_COUNT)
                                            : RELOCD_ISA_BASELINE};
        const BeliefUpdate update = {.odometry = &robot.odometry, .perception = &robot.perception};
        Belief next;
        BeliefReport report;
        assert_ok(belief_update(&restored, map, &update, &context, &next, &report));
        assert_same_particles(&next.particles, &belief.particles);
        assert_int_equal(next.state.component_count, belief.state.component_count);
        assert_memory_equal(next.state.components, belief.state.components,
                            belief.state.component_count * sizeof *belief.state.components);
        assert_ok(belief_summarize(TEST_CONTEXT, &next));
        assert_true(get_position_error(&next, belief.state.summary.hypotheses[0].pose) == 0);
        belief_free(&restored);
        belief_free(&next);
    }
    belief.state.components[0].covariance[4][4] = NAN;
    assert_non_null(relocd_validate_belief_state(&belief.state));
    belief_free(&belief);
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_clusters_stay_separate_across_heading_wrap),
        cmocka_unit_test(test_kld_count_grows_with_covariance),
        cmocka_unit_test(test_region_start_is_uniform_or_rejected),
        cmocka_unit_test(test_each_method_matches_integrated_posterior),
        cmocka_unit_test(test_zero_likelihood_is_lost_without_reset),
        cmocka_unit_test(test_plain_filter_keeps_particles_when_lost),
        cmocka_unit_test(test_odometry_reference_is_first_pose_or_reset),
        cmocka_unit_test(test_transform_and_resample),
        cmocka_unit_test(test_restored_belief_is_identical_on_each_isa),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
