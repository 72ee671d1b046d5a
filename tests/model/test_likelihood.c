#include "core/estimate/gauss_newton.h"
#include "core/model/scan_preprocessing.h"
#include "core/sim/world.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

static Likelihood *create_likelihood(const Map *map, const Perception *perception,
                                     ModelConfig model) {
    Likelihood *likelihood = nullptr;
    assert_ok(likelihood_create(TEST_CONTEXT, map, perception, &model, nullptr, &likelihood));
    return likelihood;
}

static double score(const Map *map, const Perception *perception, Pose pose) {
    Likelihood *likelihood = create_likelihood(map, perception, relocd_get_default_model_config());
    double log_likelihood = 0;
    relocd_likelihood_evaluate(likelihood, &pose, 1, &log_likelihood);
    relocd_likelihood_destroy(likelihood);
    return log_likelihood;
}

static double log_normal(double error, double sigma) {
    return -square(error / sigma) / 2 - log(sigma * sqrt(TAU));
}

static void without_outliers_landmarks_score_by_the_closed_form(void **) {
    constexpr int COUNT = 150;
    constexpr int POSES = 100;
    Random random = random_seeded(1);
    Landmark landmarks[COUNT];
    sim_landmarks((Bounds){{0, 40}, {0, 40}}, &random, landmarks, COUNT);
    Map *map = create_landmark_map(landmarks, COUNT);
    Pose poses[POSES];
    for (size_t i = 0; i < POSES; i++) {
        const double spread = i < POSES / 2 ? 0.5 : 30; // neighbouring lanes share a search
        poses[i] = box_draw(&(Box){.centre = {20, 20, 0}, .half = {spread, spread, spread}},
                            (Point){1, 0}, &random);
    }
    const ModelConfig model = {
        .sigma = 0.7, .outlier = 0, .sigma_range = 0.2, .sigma_bearing = 0.1};
    const Point point = {3, -4};
    const Observation observation = {6, 2.5, nullptr, 0};
    const Perception perceptions[] = {{.point_count = 1, .points = &point},
                                      {.observation_count = 1, .observations = &observation}};
    for (size_t kind = 0; kind < 2; kind++) {
        Likelihood *likelihood = create_likelihood(map, &perceptions[kind], model);
        double scores[POSES];
        relocd_likelihood_evaluate(likelihood, poses, POSES, scores);
        for (size_t i = 0; i < POSES; i++) {
            double best = -INFINITY;
            for (size_t k = 0; k < COUNT; k++) {
                const Pose fixture = pose_between(
                    poses[i], (Pose){landmarks[k].position.x, landmarks[k].position.y, 0});
                const double chord =
                    2 * sin((atan2(fixture.y, fixture.x) - observation.bearing) / 2);
                best = max_double(
                    best, kind == 0
                              ? log_normal(hypot(fixture.x - point.x, fixture.y - point.y), 0.7)
                              : log_normal(hypot(fixture.x, fixture.y) - observation.range, 0.2) +
                                    log_normal(chord, 0.1));
            }
            assert_close(scores[i], best, 1e-8);
        }
        relocd_likelihood_destroy(likelihood);
    }
    relocd_map_destroy(map);
}

static void points_on_a_grid_score_by_their_distance_to_a_wall(void **) {
    Map *map = create_room_map(6, 6);
    const Point point = {2, 0};
    const Perception perception = {.point_count = 1, .points = &point};
    ModelConfig model = relocd_get_default_model_config();
    model.sigma = 0.3;
    model.outlier = 0;
    Likelihood *likelihood = create_likelihood(map, &perception, model);
    double log_likelihood = 0;
    relocd_likelihood_evaluate(likelihood, &(Pose){3.5, 3, 0}, 1, &log_likelihood);
    assert_close(log_likelihood, log_normal(0.525, 0.3), 1e-3); // to the middle of the wall's cells
    relocd_likelihood_destroy(likelihood);
    relocd_map_destroy(map);
}

static Map *room_with(Bounds box, Cell cell) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 16, 10, 0.05, &grid));
    sim_fill(&grid, box, cell);
    Map *map = create_grid_map(grid);
    return map;
}

static const Pose ROBOT_POSE = {8, 5, 0};
static const Bounds PALLET = {{10, 10.8}, {4.6, 5.4}};
constexpr int AHEAD = 90; // the beam that meets the pallet

static MeasurementClass classify_beam_ahead(const Map *map, const ScanFixture *fixture) {
    Likelihood *likelihood =
        create_likelihood(map, &fixture->perception, relocd_get_default_model_config());
    MeasurementClass classes[FIXTURE_MAX_BEAMS];
    relocd_likelihood_classify(likelihood, ROBOT_POSE, classes);
    relocd_likelihood_destroy(likelihood);
    assert_int_equal(classes[0], RELOCD_MEASUREMENT_EXPLAINED);
    return classes[AHEAD];
}

static void each_beam_is_explained_by_what_it_met(void **) {
    Random random = random_seeded(2);
    Map *empty = room_with(PALLET, RELOCD_CELL_FREE);
    Map *stocked = room_with(PALLET, RELOCD_CELL_OCCUPIED);
    Map *unseen = room_with((Bounds){{9.5, 12}, {4, 6}}, RELOCD_CELL_UNKNOWN);
    ScanFixture fixture;
    simulate_scan(&fixture, stocked, ROBOT_POSE, PI, &random);
    assert_int_equal(classify_beam_ahead(stocked, &fixture), RELOCD_MEASUREMENT_EXPLAINED);
    assert_int_equal(classify_beam_ahead(empty, &fixture), RELOCD_MEASUREMENT_BLOCKED);
    assert_int_equal(classify_beam_ahead(unseen, &fixture), RELOCD_MEASUREMENT_UNMAPPED);
    // The class of a miss does not affect its cost.
    assert_close(score(unseen, &fixture.perception, ROBOT_POSE),
                 score(empty, &fixture.perception, ROBOT_POSE), 1e-9);

    simulate_scan(&fixture, empty, ROBOT_POSE, PI, &random);
    assert_int_equal(classify_beam_ahead(stocked, &fixture), RELOCD_MEASUREMENT_THROUGH_WALL);
    assert_compare(score(stocked, &fixture.perception, ROBOT_POSE), <,
                   score(empty, &fixture.perception, ROBOT_POSE) - 1);
    fixture.ranges[AHEAD] = NAN;
    assert_int_equal(classify_beam_ahead(stocked, &fixture), RELOCD_MEASUREMENT_NO_RETURN);
    relocd_map_destroy(empty);
    relocd_map_destroy(stocked);
    relocd_map_destroy(unseen);
}

static void grazing_a_wall_or_a_table_leg_is_forgiven(void **) {
    Random random = random_seeded(3);
    Map *empty = room_with(PALLET, RELOCD_CELL_FREE);
    ScanFixture fixture;
    simulate_scan(&fixture, empty, ROBOT_POSE, PI, &random);
    const Bounds near_misses[] = {{{10, 10.1}, {4.95, 5.05}}, {{9, 12}, {4.5, 5.05}}};
    for (size_t i = 0; i < 2; i++) {
        Map *map = room_with(near_misses[i], RELOCD_CELL_OCCUPIED);
        assert_compare(sim_cast(&map->grid_layer->grid, ROBOT_POSE, 3), <, 2.5);
        assert_int_equal(classify_beam_ahead(map, &fixture), RELOCD_MEASUREMENT_EXPLAINED);
        relocd_map_destroy(map);
    }
    relocd_map_destroy(empty);
}

static void only_a_small_nearer_segment_is_foreground(void **) {
    Random random = random_seeded(4);
    Map *map = room_with(PALLET, RELOCD_CELL_OCCUPIED);
    ScanFixture fixture;
    simulate_scan(&fixture, map, ROBOT_POSE, PI, &random);
    Rays rays;
    assert_ok(rays_from_perception(TEST_CONTEXT, &fixture.perception, &rays));
    for (size_t i = 0; i < rays.count; i++)
        assert_int_equal(rays.items[i].is_foreground, rays.items[i].range < 3);
    memory_free(rays.items);
    relocd_map_destroy(map);

    map = create_room_map(4, 3);
    simulate_scan(&fixture, map, (Pose){2, 1, 0}, TAU, &random);
    assert_ok(rays_from_perception(TEST_CONTEXT, &fixture.perception, &rays));
    for (size_t i = 0; i < rays.count; i++) {
        assert_false(rays.items[i].is_foreground);
        assert_false(rays.items[i].is_irregular);
    }
    memory_free(rays.items);
    relocd_map_destroy(map);
}

static void refining_finds_a_pose_below_the_cell_size(void **) {
    Random random = random_seeded(5);
    Map *map = create_room_map(7, 5);
    for (int trial = 0; trial < 20; trial++) {
        const Pose truth = {random_between(&random, 3, 4), random_between(&random, 2, 3),
                            random_between(&random, -PI, PI)};
        ScanFixture fixture;
        simulate_scan(&fixture, map, truth, TAU, &random);
        Likelihood *likelihood =
            create_likelihood(map, &fixture.perception, relocd_get_default_model_config());
        const Gaussian prior = {pose_compose(truth, (Pose){0.05, -0.04, 0.015}),
                                {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        const Pose error =
            pose_offset(truth, refine_pose(likelihood, &prior, prior.mean, 180).mean);
        assert_compare(hypot(error.x, error.y), <, 0.015);
        assert_compare(fabs(error.theta), <, 0.004);
        relocd_likelihood_destroy(likelihood);
    }
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_outliers_landmarks_score_by_the_closed_form),
        cmocka_unit_test(points_on_a_grid_score_by_their_distance_to_a_wall),
        cmocka_unit_test(each_beam_is_explained_by_what_it_met),
        cmocka_unit_test(grazing_a_wall_or_a_table_leg_is_forgiven),
        cmocka_unit_test(only_a_small_nearer_segment_is_foreground),
        cmocka_unit_test(refining_finds_a_pose_below_the_cell_size),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
