#include "core/localize/localize.h"
#include "core/map/ray_cast.h"

#include "core/model/likelihood.h"
#include "core/sim/scanner.h"
#include "core/sim/world.h"
#include "tests/support/contexts.h"
#include "tests/support/reference_loss.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

constexpr int BEAMS = 120;

typedef struct {
    Map *map;
    Pose truth;
    double ranges[BEAMS];
    Scan scan;
    Perception perception;
    ModelConfig model;
    Likelihood *likelihood;
    Random random;
} Fixture;

static int set_up(void **state) {
    static Fixture fixture;
    Grid grid;
    assert_ok(sim_warehouse(TEST_CONTEXT, 16, 12, 0.05, 3, &grid));
    grid.origin = pose_compose((Pose){100, -40, 0.4}, grid.origin);
    fixture.random = random_seeded(5);
    ScannerConfig scanner = relocd_get_default_scanner_config();
    scanner.beam_count = BEAMS;
    scanner.mount = (Pose){0.2, -0.1, 1};
    do
        assert_true(sim_free_pose(&grid, 0.5, &fixture.random, &fixture.truth));
    while (pose_between(grid.origin, fixture.truth).x < 10);
    fixture.scan = sim_scan(&grid, fixture.truth, &scanner, &fixture.random, fixture.ranges);
    fixture.perception = (Perception){.scan_count = 1, .scans = &fixture.scan};
    fixture.model = relocd_get_default_model_config();
    fixture.model.type = RELOCD_MODEL_BEAM;
    fixture.map = create_grid_map(grid);
    *state = &fixture;
    return (int)likelihood_create(TEST_CONTEXT, fixture.map, &fixture.perception, &fixture.model,
                                  nullptr, &fixture.likelihood);
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    relocd_likelihood_destroy(fixture->likelihood);
    relocd_map_destroy(fixture->map);
    return 0;
}

static Pose draw_pose_near_truth(Fixture *fixture, double metres) {
    const Box box = {.centre = fixture->truth, .half = {metres, metres, metres / 4}};
    return box_draw(&box, (Point){1, 0}, &fixture->random);
}

static bool touches_wall(const DistanceField *distance_field, Point at) {
    bool touches = false;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            touches |= distance_field_get_cell(distance_field, (Point){at.x + dx, at.y + dy}) ==
                       RELOCD_CELL_OCCUPIED;
    return touches;
}

// The first wall along `ray`, in cells: the simulator finds its face, and tiny steps its far side.
static Interval first_wall(const Map *map, Pose ray, double limit) {
    const double face =
        sim_cast(&map->grid_layer->grid, ray, 100) / map->grid_layer->grid.resolution;
    if (!(face < limit))
        return (Interval){limit, limit};
    const Pose from = distance_field_to_local(&map->grid_layer->distance_field, ray);
    const Point way = {cos(from.theta), sin(from.theta)};
    double end = face;
    while (end < limit && touches_wall(&map->grid_layer->distance_field,
                                       (Point){from.x + end * way.x, from.y + end * way.y}))
        end += 0.002;
    return (Interval){face, end};
}

static void casts_match_brute_force(void **state) {
    Fixture *fixture = *state;
    int far_sides_off = 0;
    for (int trial = 0; trial < 500; trial++) {
        Pose ray;
        assert_true(sim_free_pose(&fixture->map->grid_layer->grid, 0, &fixture->random, &ray));
        const Pose from = distance_field_to_local(&fixture->map->grid_layer->distance_field, ray);
        const Interval truth = first_wall(fixture->map, ray, 100);
        const Interval cast = cast_ray(&fixture->map->grid_layer->distance_field,
                                       (Point){from.x, from.y}, compute_direction(from.theta), 100);
        assert_close(cast.low, truth.low, 1e-3);
        far_sides_off += fabs(cast.high - truth.high) > 0.01;
    }
    // Even tiny steps can jump the very corner of a cell.
    assert_compare(far_sides_off, <=, 2);
}

static void the_score_at_a_leaf_is_the_cost_of_each_range(void **state) {
    Fixture *fixture = *state;
    const DistanceField *distance_field = &fixture->map->grid_layer->distance_field;
    const Lattice *lattice = likelihood_get_lattice(fixture->likelihood);
    const FieldTerms *terms = likelihood_get_field_terms(fixture->likelihood);
    const Rays *rays = terms->scored_rays;
    double total_penalty = 0;
    for (int trial = 0; trial < 20; trial++) {
        const Pose local =
            distance_field_to_local(distance_field, draw_pose_near_truth(fixture, 0.015 * trial));
        const LatticeIndex leaf = {
            (int)local.x, (int)local.y,
            (int)(fmod(local.theta + 2 * TAU, TAU) / lattice_get_bin_angle(lattice, 0))};
        const Pose pose = lattice_get_box(lattice, 0, leaf).centre;
        ReferenceTerm beam_terms[BEAMS];
        ReferenceTerm endpoint_terms[BEAMS];
        for (size_t i = 0; i < rays->count; i++) {
            const Ray *ray = &rays->items[i];
            const FieldTerm *term = &terms->items[terms->count - rays->count + i];
            const Pose along =
                pose_compose(pose, (Pose){ray->origin.x, ray->origin.y,
                                          atan2(ray->direction.y, ray->direction.x)});
            const double range = ray->range * distance_field->cells_per_metre;
            const Interval wall = first_wall(fixture->map, along, range + 20);
            const double error = max_double(max_double(wall.low - range, range - wall.high), 0);
            const Pose end = distance_field_to_local(distance_field,
                                                     pose_compose(along, (Pose){ray->range, 0, 0}));
            const double residual =
                distance_field_sample(distance_field, (Point){end.x, end.y}).distance;
            // The bounds rest on this: a beam ends no farther from a wall than its range is off.
            assert_compare(residual, <=, error + 2.2);
            endpoint_terms[i] = make_reference_term(term->loss, residual);
            beam_terms[i] = make_reference_term(term->loss, max_double(error, residual));
            beam_terms[i].miss_cost *= range > wall.high ? 1.5 : 1;
        }
        const double expected = compute_reference_log_likelihood(terms, pose) -
                                minimize_over_miss_runs(beam_terms, rays->count) +
                                minimize_over_miss_runs(endpoint_terms, rays->count);
        double score = 0;
        relocd_likelihood_evaluate(fixture->likelihood, &pose, 1, &score);
        assert_close(score, expected, 0.02);
        total_penalty += likelihood_compute_penalty(fixture->likelihood, pose);
    }
    assert_compare(total_penalty, >, 20);
}

static void no_pose_scores_above_its_box(void **state) {
    Fixture *fixture = *state;
    const Point axis = fixture->map->grid_layer->distance_field.axis;
    for (int trial = 0; trial < 400; trial++) {
        const double half = exp(random_between(&fixture->random, -7, 0));
        Box box = {.centre = draw_pose_near_truth(fixture, trial % 2 ? 0.2 : 3),
                   .half = {half, half, half / 4}};
        likelihood_bound(fixture->likelihood, &box, 1, -INFINITY);
        Pose poses[16] = {box.centre};
        double scores[16];
        for (int i = 1; i < 16; i++)
            poses[i] = box_draw(&box, axis, &fixture->random);
        relocd_likelihood_evaluate(fixture->likelihood, poses, 16, scores);
        assert_close(scores[0], box.log_density, 1e-3);
        for (int i = 0; i < 16; i++)
            assert_compare(scores[i], <=, box.log_upper_bound + 1e-4);
    }
}

static void it_localizes_and_explains(void **state) {
    Fixture *fixture = *state;
    LocalizeConfig config = relocd_get_default_localize_config();

    config.model = fixture->model;
    LocalizationResult result;
    assert_ok(localize(TEST_CONTEXT, (const Map *[]){fixture->map}, 1, &fixture->perception,
                       &config, &result));
    assert_int_equal(result.status, RELOCD_LOCALIZED);
    const Pose error = pose_offset(result.hypotheses[0].pose, fixture->truth);
    assert_compare(hypot(error.x, error.y), <, 0.05);
    assert_compare(fabs(error.theta), <, 0.01);
    relocd_localization_result_free(&result);

    fixture->ranges[0] /= 2;
    fixture->ranges[1] += 9;
    fixture->ranges[2] = NAN;
    Likelihood *likelihood = nullptr;
    MeasurementClass classes[BEAMS];
    assert_ok(likelihood_create(TEST_CONTEXT, fixture->map, &fixture->perception, &fixture->model,
                                nullptr, &likelihood));
    relocd_likelihood_classify(likelihood, fixture->truth, classes);
    relocd_likelihood_destroy(likelihood);
    const MeasurementClass first[] = {RELOCD_MEASUREMENT_BLOCKED, RELOCD_MEASUREMENT_THROUGH_WALL,
                                      RELOCD_MEASUREMENT_NO_RETURN};
    for (int i = 0; i < BEAMS; i++)
        assert_int_equal(classes[i], i < 3 ? first[i] : RELOCD_MEASUREMENT_EXPLAINED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(casts_match_brute_force),
        cmocka_unit_test(the_score_at_a_leaf_is_the_cost_of_each_range),
        cmocka_unit_test(no_pose_scores_above_its_box),
        cmocka_unit_test(it_localizes_and_explains)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
