// The byte cost of a box may not exceed the loss at any pose in it.
#include "core/model/likelihood.h"
#include "core/model/scan_model.h"
#include "core/search/offset_cache.h"
#include "tests/support/reference_loss.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

typedef struct {
    double resolution, max_cost, sigma, onset_cost;
    size_t max_endpoint_count;
} BoundsConfig;

typedef struct {
    QuantizedBounds bounds;
    const Map *map;
    Likelihood *likelihood;
    Random random;
} Fixture;

static TileCosts compute_tile_costs(const Fixture *fixture, Isa isa, int level,
                                    LatticeIndex index) {
    const Level *levels = fixture->map->grid_layer->pyramid.levels;
    const OffsetCacheConfig config = {&fixture->bounds, likelihood_get_lattice(fixture->likelihood),
                                      levels, false, isa};
    OffsetCache *offsets = offset_cache_create(TEST_CONTEXT, &config);
    assert_non_null(offsets);
    const Tile tile = {&levels[level],
                       offset_cache_get(offsets, level, index.heading / TILE_HEADINGS), index.x,
                       index.y, UINT8_MAX};
    TileCosts costs[TILE_HEADINGS];
    assert_true(KERNEL_CALL(isa, tile_compute_costs, &fixture->bounds, &tile, costs));
    memory_free(offsets);
    return costs[index.heading % TILE_HEADINGS];
}

// Returns the sum of the byte costs that it compared.
static size_t assert_tile_bounds(Fixture *fixture, int level, LatticeIndex index) {
    const TileCosts costs = compute_tile_costs(fixture, RELOCD_ISA_BASELINE, level, index);
    for (Isa isa = RELOCD_ISA_AVX2; isa < RELOCD_ISA_COUNT; isa++) {
        if (!relocd_is_isa_supported(isa))
            continue;
        const TileCosts isa_costs = compute_tile_costs(fixture, isa, level, index);
        assert_memory_equal(isa_costs.boxes, costs.boxes, sizeof costs.boxes);
        assert_memory_equal(isa_costs.quarters, costs.quarters, sizeof costs.quarters);
    }
    const FieldTerms *terms = likelihood_get_field_terms(fixture->likelihood);
    size_t cost_sum = 0;
    for (unsigned lane = 0; lane < TILE_BOXES; lane++) {
        const int x = index.x * TILE_SIDE + (int)(get_lane_box(lane) % TILE_SIDE);
        const int y = index.y * TILE_SIDE + (int)(get_lane_box(lane) / TILE_SIDE);
        const Box box = lattice_get_box(likelihood_get_lattice(fixture->likelihood), level,
                                        (LatticeIndex){x, y, index.heading});
        const int quarter = y % TILE_SIDE / 4 * 2 + x % TILE_SIDE / 4;
        assert_compare(costs.quarters[quarter], <=, costs.boxes[lane]);
        for (int draw = 0; draw < 6; draw++) {
            const Pose pose = box_draw(&box, terms->distance_field->axis, &fixture->random);
            const Pose local = distance_field_to_local(terms->distance_field, pose);
            if (!pyramid_is_reachable(&fixture->map->grid_layer->pyramid,
                                      (Point){local.x, local.y}))
                continue;
            assert_compare(costs.boxes[lane] * fixture->bounds.nats_per_unit, <=,
                           compute_reference_loss(terms, pose) + 1e-4);
            cost_sum += costs.boxes[lane];
        }
    }
    return cost_sum;
}

static void assert_level_bounds(Fixture *fixture, int level, Pose truth) {
    const Lattice *lattice = likelihood_get_lattice(fixture->likelihood);
    const double side = TILE_SIDE * lattice_get_side(lattice, level);
    size_t cost_sum = 0;
    for (int trial = 0; trial < 12; trial++) {
        // Near `truth`, most terms are close to a wall and the bounds are tightest.
        const Pose local = distance_field_to_local(
            lattice->distance_field,
            trial % 2 ? truth : draw_free_pose(fixture->map, &fixture->random));
        const int heading = (int)((local.theta + 2 * TAU) / lattice_get_bin_angle(lattice, level));
        cost_sum += assert_tile_bounds(
            fixture, level,
            (LatticeIndex){(int)(local.x / side), (int)(local.y / side), heading + trial / 4 - 1});
    }
    assert_compare(cost_sum, >, 0);
}

typedef struct {
    size_t term_count;
    bool has_half_slope, has_onset_cost;
} BoundsProperties;

// The scan is from a room with other obstacles, so that it has runs of misses.
static BoundsProperties assert_bounds_hold(BoundsConfig config, uint64_t seed) {
    Fixture fixture = {.random = random_seeded(seed)};
    const Pose frame = {-300, 40, 0.4 * (double)(seed % 3)};
    Map *map = create_cluttered_map(12, 9.6, config.resolution, frame, &fixture.random);
    Map *world = create_cluttered_map(12, 9.6, config.resolution, frame, &fixture.random);
    const Pose truth = draw_free_pose(world, &fixture.random);
    ScanFixture scan;
    simulate_scan(&scan, world, truth, TAU, &fixture.random);

    ScanModel scan_model = relocd_get_default_scan_model();
    scan_model.sigma = config.sigma;
    scan_model.onset_cost = config.onset_cost;
    const Context context = {.isa = relocd_get_best_isa(), .scan_model = &scan_model};
    const ModelConfig model = relocd_get_default_model_config();
    const LikelihoodOptions options = {.max_endpoint_count = config.max_endpoint_count};
    fixture.map = map;
    assert_ok(
        likelihood_create(&context, map, &scan.perception, &model, &options, &fixture.likelihood));
    const FieldTerms *terms = likelihood_get_field_terms(fixture.likelihood);
    assert_true(quantized_bounds_init(&fixture.bounds, terms, config.max_cost));
    for (int level = 0; level <= likelihood_get_lattice(fixture.likelihood)->top_level; level++)
        assert_level_bounds(&fixture, level, truth);

    uint32_t onset_bits = 0;
    for (size_t i = 0; i < fixture.bounds.count; i++)
        onset_bits |= fixture.bounds.onset_cost[i];
    const BoundsProperties properties = {terms->count, fixture.bounds.has_half_slope,
                                         onset_bits != 0};
    relocd_likelihood_destroy(fixture.likelihood);
    relocd_map_destroy(world);
    relocd_map_destroy(map);
    return properties;
}

static void bounds_hold_at_every_resolution(void **) {
    const ScanModel model = relocd_get_default_scan_model();
    const double resolutions[] = {0.05, 0.025, 0.1};
    for (uint64_t seed = 0; seed < 3; seed++)
        assert_bounds_hold((BoundsConfig){resolutions[seed], 30 + 25 * (double)seed, model.sigma,
                                          model.onset_cost, DEFAULT_ENDPOINT_COUNT},
                           seed);
}

static void bounds_hold_with_a_high_onset_cost(void **) {
    assert_true(assert_bounds_hold((BoundsConfig){0.05, 40, 0.06, 3, DEFAULT_ENDPOINT_COUNT}, 3)
                    .has_onset_cost);
}

static void bounds_hold_with_half_slope(void **) {
    assert_true(assert_bounds_hold((BoundsConfig){0.05, 150, 0.14, 1, DEFAULT_ENDPOINT_COUNT}, 4)
                    .has_half_slope);
}

static void bounds_hold_with_omitted_terms(void **) {
    assert_compare(assert_bounds_hold((BoundsConfig){0.05, 40, 0.06, 1, 170}, 5).term_count, >,
                   MAX_QUANTIZED_TERMS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold_at_every_resolution),
        cmocka_unit_test(bounds_hold_with_a_high_onset_cost),
        cmocka_unit_test(bounds_hold_with_half_slope),
        cmocka_unit_test(bounds_hold_with_omitted_terms),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
