// The search among landmarks without ids, against the model's own bounds and an exact envelope.
#include "core/search/landmark_search.h"
#include "core/search/strategy.h"
#include "core/sim/world.h"
#include "tests/localize/run_localize.h"
#include "tests/support/worlds.h"

constexpr int MAX_LANDMARKS = 400;
constexpr int MAX_MEASUREMENTS = 6;

typedef struct {
    Map *map;
    Pose truth;
    Observation observations[MAX_MEASUREMENTS];
    Point points[MAX_MEASUREMENTS];
    Perception perception;
} Case;

// A landmark to 25 square metres. The robot sees those within 7 m, a little wrongly.
static void initialize(Case *c, size_t landmarks, bool has_points, size_t measurement_count,
                       uint64_t seed) {
    Random random = random_seeded(seed);
    const double side = 5 * sqrt((double)landmarks);
    Landmark positions[MAX_LANDMARKS];
    sim_landmarks((Bounds){{100, 100 + side}, {0, side}}, &random, positions, landmarks);
    c->map = create_landmark_map(positions, landmarks);
    c->truth = (Pose){100 + 0.55 * side, 0.4 * side, 3.1};
    size_t count = 0;
    for (size_t i = 0; i < landmarks && count < measurement_count; i++) {
        const Pose relative =
            pose_between(c->truth, (Pose){positions[i].position.x, positions[i].position.y, 0});
        const Pose noise = draw_standard_normals(&random);
        const Point at = {relative.x + 0.05 * noise.x, relative.y + 0.05 * noise.y};
        c->points[count] = at;
        c->observations[count] =
            (Observation){.range = hypot(at.x, at.y), .bearing = atan2(at.y, at.x)};
        count += hypot(at.x, at.y) < 7;
    }
    assert_int_equal(count, measurement_count);
    c->perception = has_points
                        ? (Perception){.points = c->points, .point_count = count}
                        : (Perception){.observations = c->observations, .observation_count = count};
}

static double mass_near(const Envelope *envelope, Pose pose, double distance) {
    double mass = 0;
    for (size_t i = 0; i < envelope->boxes.count; i++) {
        const Box *box = &envelope->boxes.items[i];
        if (is_within_tolerance((Tolerance){distance, PI}, pose, box->centre))
            mass += exp(box->log_density + box->log_volume - envelope->log_estimate);
    }
    return mass;
}

static void assert_model_agrees(Posterior *posterior, const Envelope *envelope) {
    for (size_t i = 0; i < envelope->boxes.count; i++) {
        const Box *box = &envelope->boxes.items[i];
        Box again = *box;
        posterior->density.bound(posterior, &again, 1, -INFINITY);
        assert_true(again.log_density == box->log_density ||
                    fabs(again.log_density - box->log_density) < 1e-6);
        Random random = random_seeded(i);
        const Pose inside = box_draw(box, posterior->density.axis, &random);
        double log_density = 0;
        posterior->density.evaluate(posterior, &inside, 1, nullptr, &log_density);
        assert_compare(log_density, <=, box->log_upper_bound + 1e-9);
    }
}

static void assert_same_masses(const Case *c, const Region *region,
                               const PriorComponent *component) {
    const PosteriorConfig config = {.map = c->map,
                                    .perception = &c->perception,
                                    .model = relocd_get_default_model_config(),
                                    .region = *region,
                                    .components = {component, component ? 1 : 0, 0}};
    const Context context = {.isa = relocd_get_best_isa()};
    Posterior posterior;
    assert_ok(posterior_init(TEST_CONTEXT, &posterior, &config));

    Envelope sample;
    Envelope exact;
    bool complete = true;
    assert_ok(search_landmarks(&posterior, -INFINITY, 1e-4, &context, &sample, &complete));
    assert_model_agrees(&posterior, &sample);
    assert_ok(
        build_envelope(&context, &posterior,
                       &(EnvelopeRequest){.purpose = ENVELOPE_FOR_EXACT_DRAWS, .draw_count = 1},
                       &exact, &complete));
    const RefinementConfig goal = {
        .draws = 2000, .mass_resolution = 1e-3, .log_external_mass = -INFINITY};
    assert_ok(refine_envelope(&sample, &goal, &context, &complete));
    assert_ok(refine_envelope(&exact, &goal, &context, &complete));
    assert_true(complete);
    assert_close(sample.log_estimate, exact.log_estimate, 0.03);
    assert_compare(mass_near(&exact, c->truth, 1), >, 0.02);
    assert_close(mass_near(&sample, c->truth, 1), mass_near(&exact, c->truth, 1), 0.01);
    assert_close(mass_near(&sample, c->truth, 10), mass_near(&exact, c->truth, 10), 0.01);
    envelope_free(&sample);
    envelope_free(&exact);
    posterior_free(&posterior);
}

static void a_landmark_search_has_the_masses_of_an_exact_envelope(void **) {
    const Region everywhere = relocd_get_unbounded_region();
    for (int polar = 0; polar < 2; polar++) {
        Case c;
        initialize(&c, 30, !polar, 3, 1);
        assert_same_masses(&c, &everywhere, nullptr);
        Region disc = everywhere;
        disc.centre = (Point){c.truth.x + 3, c.truth.y};
        disc.radius = 12;
        const PriorComponent stale = {
            {{c.truth.x - 4, c.truth.y, 0}, {{5, 0, 0}, {0, 5, 0}, {0, 0, 1}}}, 2, 0};
        assert_same_masses(&c, &disc, &stale);
        relocd_map_destroy(c.map);
    }
}

// The first pass assumes a mode where all measurements fit.
static void an_outlier_takes_another_pass_and_loses_no_mass(void **) {
    Case c;
    initialize(&c, 30, true, 5, 1);
    c.points[0] = (Point){0.1, 0.2};
    const Region everywhere = relocd_get_unbounded_region();
    assert_same_masses(&c, &everywhere, nullptr);
    relocd_map_destroy(c.map);
}

static void instruction_sets_and_workers_give_one_answer(void **) {
    Case c;
    initialize(&c, MAX_LANDMARKS, true, 6, 3);
    const Query query = make_query(c.map, &c.perception);
    LocalizationResult result = run_localize_in_all_contexts(&query);
    assert_int_equal(result.status, RELOCD_LOCALIZED);
    assert_true(is_within_tolerance((Tolerance){0.15, 0.03}, result.hypotheses->pose, c.truth));
    relocd_localization_result_free(&result);
    relocd_map_destroy(c.map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_landmark_search_has_the_masses_of_an_exact_envelope),
        cmocka_unit_test(an_outlier_takes_another_pass_and_loses_no_mass),
        cmocka_unit_test(instruction_sets_and_workers_give_one_answer),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
