// How the scan likelihood depends on beam density and on its parameters.
#include "core/model/likelihood.h"
#include "core/model/scan_model.h"
#include "core/sim/world.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

constexpr size_t MAX_BEAM_COUNT = 3600;
// Relative, of the log odds. Another set of rays selects other endpoints and free-space discs.
constexpr double SAMPLING_MARGIN = 0.15;
static const Pose TRUTH = {3, 2.5, 0.3};
// The rotation of TRUTH about the room's centre. Only the two blocks differ there.
static const Pose LOOK_ALIKE = {7, 3.5, 0.3 - PI};

static int set_up(void **state) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 10, 6, 0.05, &grid));
    sim_fill(&grid, (Bounds){{0, 1.5}, {4, 6}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{5, 5.4}, {0, 2}}, RELOCD_CELL_OCCUPIED);
    *state = create_grid_map(grid);
    return 0;
}

static int tear_down(void **state) {
    relocd_map_destroy(*state);
    return 0;
}

static Scan simulate_beams(const Map *map, size_t beam_count, double *ranges) {
    Random random = random_seeded(1);
    ScannerConfig scanner = relocd_get_default_scanner_config();
    scanner.beam_count = beam_count;
    return sim_scan(&map->grid_layer->grid, TRUTH, &scanner, &random, ranges);
}

typedef struct {
    double truth, look_alike, off_map;
} LogLikelihoods;

// `scan_model` may be nullptr.
static LogLikelihoods evaluate_scans(const Map *map, const Scan *scans, size_t scan_count,
                                     const ScanModel *scan_model) {
    const Context context = {.isa = relocd_get_best_isa(), .scan_model = scan_model};
    const Perception perception = {.scans = scans, .scan_count = scan_count};
    const ModelConfig model = relocd_get_default_model_config();
    Likelihood *likelihood = nullptr;
    assert_ok(likelihood_create(&context, map, &perception, &model, nullptr, &likelihood));
    LogLikelihoods result = {.off_map = relocd_likelihood_get_log_off_map(likelihood)};
    relocd_likelihood_evaluate(likelihood, &TRUTH, 1, &result.truth);
    relocd_likelihood_evaluate(likelihood, &LOOK_ALIKE, 1, &result.look_alike);
    relocd_likelihood_destroy(likelihood);
    return result;
}

static void assert_similar_odds(LogLikelihoods actual, LogLikelihoods expected,
                                double relative_margin) {
    const double look_alike_log_odds = expected.truth - expected.look_alike;
    const double off_map_log_odds = expected.truth - expected.off_map;
    assert_compare(look_alike_log_odds, >, 3);
    assert_close(actual.truth - actual.look_alike, look_alike_log_odds,
                 relative_margin * look_alike_log_odds);
    assert_close(actual.truth - actual.off_map, off_map_log_odds,
                 relative_margin * off_map_log_odds);
}

static void ten_times_the_beams_give_similar_odds(void **state) {
    static double ranges[MAX_BEAM_COUNT];
    const Scan sparse = simulate_beams(*state, MAX_BEAM_COUNT / 10, ranges);
    const LogLikelihoods expected = evaluate_scans(*state, &sparse, 1, nullptr);
    const Scan dense = simulate_beams(*state, MAX_BEAM_COUNT, ranges);
    assert_similar_odds(evaluate_scans(*state, &dense, 1, nullptr), expected, SAMPLING_MARGIN);
}

static void a_duplicated_scan_counts_once(void **state) {
    double ranges[FIXTURE_MAX_BEAMS];
    const Scan scan = simulate_beams(*state, FIXTURE_MAX_BEAMS, ranges);
    assert_similar_odds(evaluate_scans(*state, (Scan[]){scan, scan}, 2, nullptr),
                        evaluate_scans(*state, &scan, 1, nullptr), SAMPLING_MARGIN);
}

static void an_explicit_default_model_changes_nothing(void **state) {
    double ranges[FIXTURE_MAX_BEAMS];
    const Scan scan = simulate_beams(*state, FIXTURE_MAX_BEAMS, ranges);
    const ScanModel model = relocd_get_default_scan_model();
    assert_similar_odds(evaluate_scans(*state, &scan, 1, &model),
                        evaluate_scans(*state, &scan, 1, nullptr), 0);
}

// Its weights are far below the limit on their sum.
static ScanModel get_light_model(void) {
    ScanModel model = relocd_get_default_scan_model();
    model.surface_weight = 0.5;
    model.endpoint_weight = 0.1;
    return model;
}

static void each_cost_parameter_lowers_a_mismatched_pose(void **state) {
    const ScanModel light_model = get_light_model();
    double ranges[FIXTURE_MAX_BEAMS];
    const Scan scan = simulate_beams(*state, FIXTURE_MAX_BEAMS, ranges);
    const LogLikelihoods baseline = evaluate_scans(*state, &scan, 1, &light_model);
    ScanModel model;
    double *const costs[] = {&model.surface_weight, &model.onset_cost, &model.free_space_cost,
                             &model.crossing_cost};
    for (size_t i = 0; i < sizeof costs / sizeof *costs; i++) {
        model = get_light_model();
        *costs[i] *= 2;
        const LogLikelihoods changed = evaluate_scans(*state, &scan, 1, &model);
        const double increase =
            (changed.truth - changed.look_alike) - (baseline.truth - baseline.look_alike);
        if (!(increase > 0.05))
            fail_msg("doubling costs[%zu] changes the log odds by %g", i, increase);
    }
}

static void the_off_map_likelihood_separates_a_match_from_a_mismatch(void **state) {
    double ranges[FIXTURE_MAX_BEAMS];
    const Scan scan = simulate_beams(*state, FIXTURE_MAX_BEAMS, ranges);
    const LogLikelihoods matched = evaluate_scans(*state, &scan, 1, nullptr);
    assert_compare(matched.truth, >, matched.off_map + log(BUILDING_VOLUME / MODE_VOLUME));

    Grid grid; // whose walls are all beyond the scan's endpoints
    assert_ok(sim_room(TEST_CONTEXT, 20, 16, 0.05, &grid));
    grid.origin = (Pose){-5, -5, 0};
    Map *other_map = create_grid_map(grid);
    const LogLikelihoods mismatched = evaluate_scans(other_map, &scan, 1, nullptr);
    relocd_map_destroy(other_map);
    // On the emptier map, fewer endpoints are hits by chance.
    assert_compare(mismatched.off_map, <, matched.off_map);
    assert_compare(mismatched.truth, <=, mismatched.off_map + 1e-4);

    ScanModel model = relocd_get_default_scan_model();
    model.off_map_cost += 1;
    const LogLikelihoods changed = evaluate_scans(*state, &scan, 1, &model);
    assert_close(changed.off_map, matched.off_map - 1, 1e-9);
    assert_close(changed.truth, matched.truth, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_times_the_beams_give_similar_odds),
        cmocka_unit_test(a_duplicated_scan_counts_once),
        cmocka_unit_test(an_explicit_default_model_changes_nothing),
        cmocka_unit_test(each_cost_parameter_lowers_a_mismatched_pose),
        cmocka_unit_test(the_off_map_likelihood_separates_a_match_from_a_mismatch),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
