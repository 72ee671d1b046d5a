// No pose in a box may score above the box's bound, for any model, map or prior.
#include "core/model/posterior.h"
#include "core/sim/world.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

// A pose in the box, at a corner half of the time: that is where bounds are tight.
static Pose draw_test_pose(const Box *box, Point axis, Random *random) {
    if (random_bits(random) & 1U)
        return box_draw(box, axis, random);
    const uint64_t signs = random_bits(random);
    const double reach = 1 - 1e-5;
    const Point offset = rotate_point((Point){box->half.x * (signs & 1U ? reach : -reach),
                                              box->half.y * (signs & 2U ? reach : -reach)},
                                      axis);
    return (Pose){box->centre.x + offset.x, box->centre.y + offset.y,
                  angle_wrap(box->centre.theta + box->half.theta * (signs & 4U ? reach : -reach))};
}

// Tries boxes of all sizes, at all distances from `near`.
static void assert_bounds_hold(const PosteriorConfig *config, Pose near, Random *random) {
    Posterior posterior;
    assert_ok(posterior_init(TEST_CONTEXT, &posterior, config));
    const Density *density = &posterior.density;
    size_t possible = 0;
    for (int batch = 0; batch < 4; batch++) {
        Box boxes[BATCH_SIZE];
        for (size_t i = 0; i < BATCH_SIZE; i++) {
            const double away = exp(random_between(random, -4, 2));
            const double size = exp(random_between(random, -6, 0.5));
            boxes[i] =
                (Box){.centre = box_draw(&(Box){.centre = near, .half = {away, away, away / 3}},
                                         density->axis, random),
                      .half = {size, size * random_unit(random), size * random_unit(random) / 2}};
        }
        density->bound(density->user_data, boxes, BATCH_SIZE, -INFINITY);
        for (size_t i = 0; i < BATCH_SIZE; i++) {
            Pose poses[16] = {boxes[i].centre};
            double values[16];
            for (size_t k = 1; k < 16; k++)
                poses[k] = draw_test_pose(&boxes[i], density->axis, random);
            density->evaluate(density->user_data, poses, 16, nullptr, values);
            assert_true(values[0] == boxes[i].log_density ||
                        fabs(values[0] - boxes[i].log_density) < 1e-6);
            for (size_t k = 0; k < 16; k++) {
                assert_compare(values[k], <=, boxes[i].log_upper_bound + 1e-9);
                possible += values[k] > -INFINITY;
            }
        }
    }
    assert_compare(possible, >, 500);
    posterior_free(&posterior);
}

// Tries the perception under default and strict models, each without and with a prior.
static void assert_all_bounds_hold(const Map *map, const Perception *perception, Pose truth,
                                   Random *random) {
    const PriorComponent components[] = {
        {{truth, {{0.3, 0, 0}, {0.1, 0.2, 0}, {0.02, 0.01, 0.1}}}, 5, 0},
        {{pose_compose(truth, (Pose){0.4, 0, 0.2}), {{0.1, 0, 0}, {0, 0.1, 0}, {0, 0, 0.3}}},
         3,
         RELOCD_ANY_MAP}};
    Region disc = relocd_get_unbounded_region();
    disc.centre = (Point){truth.x, truth.y};
    disc.radius = 1.5;
    disc.theta = (Interval){truth.theta - 1, truth.theta + 0.5};
    const ModelConfig models[] = {
        relocd_get_default_model_config(),
        {.sigma = 0.4, .outlier = 0, .sigma_range = 0.2, .sigma_bearing = 0.3}};
    for (size_t m = 0; m < 2; m++) {
        PosteriorConfig config = {.map = map,
                                  .perception = perception,
                                  .model = models[m],
                                  .region = relocd_get_unbounded_region()};
        assert_bounds_hold(&config, truth, random);
        config.region = disc;
        config.components = (PriorComponents){components, 2, 0};
        assert_bounds_hold(&config, truth, random);
    }
}

static void bounds_hold_on_grids(void **) {
    Random random = random_seeded(1);
    const double resolutions[] = {0.05, 0.02, 0.1};
    for (size_t i = 0; i < 3; i++) {
        Map *map = create_cluttered_map(9, 7, resolutions[i],
                                        (Pose){500000, 5400000, 0.6 * (double)i}, &random);
        const Pose truth = draw_free_pose(map, &random);
        ScanFixture fixture;
        simulate_scan(&fixture, map, truth, 4, &random);
        assert_all_bounds_hold(map, &fixture.perception, truth, &random);
        const Point points[] = {{1, 0}, {2, -1.5}, {-0.5, 3}, {30, 0}};
        assert_all_bounds_hold(map, &(Perception){.point_count = 4, .points = points}, truth,
                               &random);
        relocd_map_destroy(map);
    }
}

static void bounds_hold_on_landmarks(void **) {
    constexpr int MOST = 200;
    Random random = random_seeded(2);
    const size_t counts[] = {6, MOST};
    for (size_t c = 0; c < 2; c++) {
        Landmark landmarks[MOST];
        const double side = 2 * sqrt((double)counts[c]);
        sim_landmarks((Bounds){{-side, side}, {-side, side}}, &random, landmarks, counts[c]);
        for (size_t i = 0; i < counts[c]; i += 3)
            landmarks[i].id = i % 2 ? "odd" : "even";
        Map *map = create_landmark_map(landmarks, counts[c]);
        const Pose truth = {0.5, -0.5, 3.1};
        ScannerConfig scanner = relocd_get_default_scanner_config();
        scanner.range_max = 7;
        Observation observations[MOST];
        Point points[MOST];
        const size_t count =
            sim_observations(landmarks, counts[c], truth, &scanner, &random, observations);
        assert_compare(count, >=, 3);
        for (size_t i = 0; i < count; i++)
            points[i] = pose_apply((Pose){0, 0, observations[i].bearing},
                                   (Point){observations[i].range, 0});
        assert_all_bounds_hold(
            map, &(Perception){.observation_count = count, .observations = observations}, truth,
            &random);
        assert_all_bounds_hold(map, &(Perception){.point_count = count, .points = points}, truth,
                               &random);
        relocd_map_destroy(map);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold_on_grids),
        cmocka_unit_test(bounds_hold_on_landmarks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
