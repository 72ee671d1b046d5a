// The search against brute force.
#include "core/model/likelihood.h"
#include "core/model/scan_model.h"
#include "core/search/grid_plan.h"
#include "core/search/parallel_search.h"
#include "core/search/strategy.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

// Of missing the whole perimeter of a room. Poses that miss everything must be beyond the margin of
// every search, which would otherwise only sample them.
constexpr double MISSED_SCAN_COST_NATS = 60;

typedef struct {
    ScanModel scan_model;
    Context context;
    Map *map;
    ScanFixture fixture;
    Posterior posterior;
    Pose truth;
} Case;

static void init_case_posterior(Case *c, double surface_weight) {
    c->scan_model = relocd_get_default_scan_model();
    c->scan_model.surface_weight = surface_weight;
    c->context = (Context){.isa = relocd_get_best_isa(), .scan_model = &c->scan_model};
    const PosteriorConfig config = {.map = c->map,
                                    .perception = &c->fixture.perception,
                                    .model = relocd_get_default_model_config(),
                                    .region = relocd_get_unbounded_region()};
    assert_ok(posterior_init(&c->context, &c->posterior, &config));
}

// The scan comes from a world with other boxes, so that much of it misses.
static void initialize(Case *c, double side, double resolution, uint64_t seed) {
    Random random = random_seeded(seed);
    const Pose frame = {-300, 40, 0.4 * (double)(seed % 3)};
    c->map = create_cluttered_map(side, 0.8 * side, resolution, frame, &random);
    Map *changed = create_cluttered_map(side, 0.8 * side, resolution, frame, &random);
    c->truth = draw_free_pose(changed, &random);
    simulate_scan(&c->fixture, changed, c->truth, 4, &random);
    relocd_map_destroy(changed);
    init_case_posterior(c, MISSED_SCAN_COST_NATS / (3.6 * side));
}

static void tear_down(Case *c) {
    posterior_free(&c->posterior);
    relocd_map_destroy(c->map);
}

static bool box_contains(const Box *box, Point axis, Pose pose) {
    const Pose offset = pose_offset(box->centre, pose);
    const Point local = rotate_point((Point){offset.x, offset.y}, (Point){axis.x, -axis.y});
    return fabs(local.x) <= box->half.x && fabs(local.y) <= box->half.y &&
           fabs(offset.theta) <= box->half.theta;
}

static bool covers(const Envelope *envelope, Pose pose, double log_density) {
    for (size_t i = 0; i < envelope->boxes.count; i++)
        if (box_contains(&envelope->boxes.items[i], envelope->density->axis, pose))
            return log_density <= envelope->boxes.items[i].log_upper_bound + 1e-9;
    return false;
}

typedef struct {
    double best, mass;
} Enumerated;

// Scores a pose in every leaf: its centre or, with `random`, any. Each above `log_threshold` must
// be under a box's bound. Those 15 nats under the envelope's best are not worth their penalty.
static Enumerated enumerate(Case *c, const Envelope *envelope, double log_threshold,
                            Random *random) {
    const Lattice *lattice = likelihood_get_lattice(c->posterior.likelihood);
    const DistanceField *distance_field = &c->map->grid_layer->distance_field;
    const Box any = lattice_get_box(lattice, 0, (LatticeIndex){0, 0, 0});
    const double min_log_density = min_double(log_threshold, envelope_get_peak(envelope).low - 15);
    Enumerated all = {.best = -INFINITY};
    for (int cell = 0; cell < distance_field->grid.width * distance_field->grid.height; cell++) {
        LatticeIndex index = {cell % distance_field->grid.width - distance_field->left,
                              cell / distance_field->grid.width - distance_field->bottom, 0};
        while (index.heading < lattice->headings) {
            Pose poses[BATCH_SIZE];
            double scores[BATCH_SIZE];
            for (int i = 0; i < BATCH_SIZE; i++, index.heading++) {
                const Box leaf = lattice_get_box(lattice, 0, index);
                poses[i] = random ? box_draw(&leaf, distance_field->axis, random) : leaf.centre;
            }
            likelihood_evaluate_without_penalty(c->posterior.likelihood, poses, BATCH_SIZE, scores);
            for (int i = 0; i < BATCH_SIZE; i++) {
                double value = scores[i] + prior_evaluate(&c->posterior.prior, poses[i]);
                if (value <= min_log_density)
                    continue;
                value -= likelihood_compute_penalty(c->posterior.likelihood, poses[i]);
                if (value > log_threshold + 1e-9 && !covers(envelope, poses[i], value))
                    fail_msg(
                        "no box bounds the log density %g at (%g, %g, %g); log_threshold is %g",
                        value, poses[i].x, poses[i].y, poses[i].theta, log_threshold);
                all.best = max_double(all.best, value);
                all.mass += exp(value) * box_volume(&any);
            }
        }
    }
    return all;
}

static Envelope build_case_envelope(Case *c, EnvelopePurpose purpose, double draw_count) {
    const EnvelopeRequest request = {purpose, draw_count, -INFINITY, -INFINITY};
    Envelope envelope;
    bool complete = true;
    assert_ok(build_envelope(TEST_CONTEXT, &c->posterior, &request, &envelope, &complete));
    assert_true(complete);
    return envelope;
}

static void the_search_keeps_every_leaf_within_its_margin(void **) {
    for (uint64_t seed = 3; seed < 6; seed++) {
        Case c;
        initialize(&c, 2.5, 0.05, seed);
        Envelope envelope = build_case_envelope(&c, ENVELOPE_FOR_HYPOTHESES, 100);
        const double best = envelope_get_peak(&envelope).low;
        const Enumerated all = enumerate(&c, &envelope, best - 2, nullptr);
        assert_close(best, all.best, 1e-6);
        assert_close(envelope.log_estimate, log(all.mass), 0.03);
        envelope_free(&envelope);

        envelope = build_case_envelope(&c, ENVELOPE_FOR_HISTOGRAM, 0);
        assert_close(envelope.log_estimate, log(enumerate(&c, &envelope, best - 14, nullptr).mass),
                     1e-3);
        envelope_free(&envelope);
        tear_down(&c);
    }
}

static void a_sample_of_a_long_corridor_has_the_mass_of_it_all(void **) {
    Random random = random_seeded(8);
    Case c = {.map = create_room_map(40, 1)};
    simulate_scan(&c.fixture, c.map, (Pose){20, 0.4, 0.1}, TAU, &random);
    limit_scan_range(&c.fixture, 2);
    init_case_posterior(&c, relocd_get_default_scan_model().surface_weight);
    Envelope envelope = build_case_envelope(&c, ENVELOPE_FOR_HYPOTHESES, 100);
    assert_compare(envelope.boxes.count, <, 3000);
    size_t weighted_box_count = 0;
    for (const Box *box = envelope.boxes.items; box < envelope.boxes.items + envelope.boxes.count;
         box++)
        weighted_box_count += box->log_volume > log(box_volume(box)) + 1;
    assert_compare(weighted_box_count, >, 100);
    assert_close(envelope.log_estimate, log(enumerate(&c, &envelope, INFINITY, nullptr).mass),
                 0.03);
    envelope_free(&envelope);
    tear_down(&c);
}

static void an_exact_envelope_is_above_every_pose(void **) {
    Case c;
    initialize(&c, 2.5, 0.05, 7);
    Random random = random_seeded(1);
    const Context context = {.isa = relocd_get_best_isa()};
    Envelope envelope = build_case_envelope(&c, ENVELOPE_FOR_EXACT_DRAWS, 10);
    bool complete = true;
    assert_ok(refine_envelope(
        &envelope,
        &(RefinementConfig){.draws = 10, .mass_resolution = 1, .log_external_mass = -INFINITY},
        &context, &complete));
    assert_true(complete);
    assert_true(envelope.is_exact);
    assert_compare(enumerate(&c, &envelope, envelope.log_threshold, &random).best, >,
                   envelope.log_threshold + 1);
    envelope_free(&envelope);
    tear_down(&c);
}

static size_t count_containing_boxes(const EnvelopeLevel *level, Point axis, Pose pose) {
    size_t count = 0;
    for (size_t i = 0; i < level->count; i++)
        count += box_contains(&(Box){.centre = level->centres[i], .half = level->half}, axis, pose);
    return count;
}

// Poses are tried in and around the boxes of each envelope level, as nearly all others are far too
// low.
static void a_pose_above_the_outside_bound_of_a_level_is_in_one_of_its_boxes(void **) {
    Case c;
    initialize(&c, 8, 0.05, 4);
    Random random = random_seeded(2);
    Envelope envelope = build_case_envelope(&c, ENVELOPE_FOR_EXACT_DRAWS, 10);
    assert_compare(envelope.level_count, >=, 3);
    const Density *density = envelope.density;
    size_t above[ENVELOPE_MAX_LEVELS] = {};
    for (size_t trial = 0; trial < 600000; trial++) {
        const EnvelopeLevel *from = &envelope.levels[trial % envelope.level_count];
        const Box around = {.centre = from->centres[random_below(&random, from->count)],
                            .half = {2 * from->half.x, 2 * from->half.y, 2 * from->half.theta}};
        const Pose pose = box_draw(&around, density->axis, &random);
        const double lowest = envelope.levels[envelope.level_count - 1].outside_bound;
        double value = 0;
        density->evaluate(density->user_data, &pose, 1, &lowest, &value);
        for (size_t t = 0; t < envelope.level_count; t++) {
            if (value <= envelope.levels[t].outside_bound)
                continue;
            assert_int_equal(count_containing_boxes(&envelope.levels[t], density->axis, pose), 1);
            above[t]++;
        }
    }
    for (size_t t = 0; t < envelope.level_count; t++)
        assert_compare(above[t], >, 100);
    envelope_free(&envelope);
    tear_down(&c);
}

// Without a initial threshold, many more nodes are visited than stay above the last one.
static Status run_exact_search(Case *c, size_t max_node_count, size_t *nodes) {
    const Context context = {.isa = relocd_get_best_isa()};
    SearchPlan plan;
    assert_ok(plan_search(&context, &c->posterior,
                          (SearchConfig){.log_min_mass = -INFINITY, .margin = 3}, &plan));
    plan.max_node_count = max_node_count;
    Envelope envelope = {};
    bool complete = true;
    const Status status = run_parallel_search(&c->posterior, &plan, &envelope, &complete);
    *nodes = 0;
    for (size_t t = 0; t < envelope.level_count; t++)
        *nodes += envelope.levels[t].count;
    envelope_free(&envelope);
    return status;
}

static void the_node_limit_applies_to_the_final_nodes(void **) {
    Case c;
    initialize(&c, 8, 0.05, 4);
    size_t all = 0;
    size_t again = 0;
    assert_ok(run_exact_search(&c, 1000000, &all));
    assert_ok(run_exact_search(&c, all, &again));
    assert_int_equal(again, all);
    assert_int_equal(run_exact_search(&c, all - 1, &again), RELOCD_TOO_LARGE);
    assert_int_equal(run_exact_search(&c, all / 4, &again), RELOCD_TOO_LARGE);
    tear_down(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_keeps_every_leaf_within_its_margin),
        cmocka_unit_test(a_sample_of_a_long_corridor_has_the_mass_of_it_all),
        cmocka_unit_test(an_exact_envelope_is_above_every_pose),
        cmocka_unit_test(a_pose_above_the_outside_bound_of_a_level_is_in_one_of_its_boxes),
        cmocka_unit_test(the_node_limit_applies_to_the_final_nodes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
