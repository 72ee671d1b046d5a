// The Viterbi recursion and its floating-point kernels against brute force.
#include "core/model/likelihood.h"
#include "core/model/scan_model.h"
#include "tests/support/reference_loss.h"
#include "tests/support/unit.h"
#include "tests/support/worlds.h"

static void the_recursion_finds_the_cheapest_labelling(void **) {
    constexpr size_t MAX_TERM_COUNT = 11;
    Random random = random_seeded(1);
    for (size_t trial = 0; trial < 60 * MAX_TERM_COUNT; trial++) {
        const size_t count = 1 + trial % MAX_TERM_COUNT;
        const float onset_cost = trial % 4 == 0 ? 0 : (float)random_between(&random, 0, 3);
        ReferenceTerm terms[MAX_TERM_COUNT];
        ChainCosts costs = chain_costs_start();
        for (size_t i = 0; i < count; i++) {
            const RobustLoss loss = {(float)random_between(&random, 0.05, 1),
                                     (float)random_between(&random, 0.1, 2), onset_cost};
            const float residual = (float)random_between(&random, -1, 4);
            terms[i] = make_reference_term(loss, residual);
            costs = chain_costs_add(costs, loss, residual);
            assert_close(robust_loss_evaluate(loss, residual), enumerate_labellings(&terms[i], 1),
                         1e-5);
        }
        const double expected = enumerate_labellings(terms, count);
        assert_close(chain_costs_get_total(costs), expected, 1e-4);
        assert_close(minimize_over_miss_runs(terms, count), expected, 1e-9);
    }
}

static void a_run_of_misses_pays_one_onset_cost_until_a_restart(void **) {
    const RobustLoss loss = {.steepness = 1, .miss_cost = 0.5F, .onset_cost = 2};
    const ChainCosts first_miss = chain_costs_add(chain_costs_start(), loss, 10);
    assert_close(chain_costs_get_total(first_miss), 2.5, 0);
    assert_close(chain_costs_get_total(chain_costs_add(first_miss, loss, 10)), 3, 0);
    assert_close(chain_costs_get_total(chain_costs_add(chain_costs_restart(first_miss), loss, 10)),
                 5, 0);
}

// Draws boxes of all sizes, at all distances from `truth`.
static void assert_kernels_match_reference(Likelihood *likelihood, Pose truth, Random *random) {
    const FieldTerms *terms = likelihood_get_field_terms(likelihood);
    const Point axis = terms->distance_field->axis;
    Box boxes[BATCH_SIZE];
    Pose centres[BATCH_SIZE];
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        const double offset = exp(random_between(random, -5, 1));
        const double half = exp(random_between(random, -6, -1));
        centres[i] =
            box_draw(&(Box){.centre = truth, .half = {offset, offset, offset / 3}}, axis, random);
        boxes[i] = (Box){.centre = centres[i], .half = {half, half, half / 4}};
    }
    double log_likelihoods[BATCH_SIZE];
    likelihood_evaluate_without_penalty(likelihood, centres, BATCH_SIZE, log_likelihoods);
    // An infinite threshold omits the ray penalty.
    likelihood_bound(likelihood, boxes, BATCH_SIZE, INFINITY);
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        assert_close(log_likelihoods[i], compute_reference_log_likelihood(terms, centres[i]), 2e-3);
        for (int draw = 0; draw < 8; draw++) {
            const Pose pose = box_draw(&boxes[i], axis, random);
            assert_compare(compute_reference_log_likelihood(terms, pose), <=,
                           boxes[i].log_upper_bound + 1e-3);
        }
    }
}

static void the_kernels_match_the_reference_on_every_isa(void **) {
    Random random = random_seeded(2);
    Map *map = create_cluttered_map(12, 9, 0.05, (Pose){30, -20, 0.7}, &random);
    const ModelConfig model = relocd_get_default_model_config();
    ScanModel scan_model = relocd_get_default_scan_model();
    for (size_t trial = 0; trial < 4; trial++) {
        const Pose truth = draw_free_pose(map, &random);
        ScanFixture fixture;
        simulate_scan(&fixture, map, truth, TAU, &random);
        scan_model.onset_cost = trial % 2 ? 4 : 0.5;
        const LikelihoodOptions options = {.max_endpoint_count = trial < 2 ? 10 : 150};
        for (Isa isa = RELOCD_ISA_BASELINE; isa < RELOCD_ISA_COUNT; isa++) {
            if (!relocd_is_isa_supported(isa))
                continue;
            const Context context = {.isa = isa, .scan_model = &scan_model};
            Likelihood *likelihood = nullptr;
            assert_ok(likelihood_create(&context, map, &fixture.perception, &model, &options,
                                        &likelihood));
            const FieldTerms *terms = likelihood_get_field_terms(likelihood);
            for (size_t i = 0; i < terms->scored_rays->count; i++)
                assert_close(terms->items[terms->disc_count + i].loss.onset_cost,
                             terms->scored_rays->items[i].is_foreground ? 0 : scan_model.onset_cost,
                             0);
            assert_kernels_match_reference(likelihood, truth, &random);
            relocd_likelihood_destroy(likelihood);
        }
    }
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recursion_finds_the_cheapest_labelling),
        cmocka_unit_test(a_run_of_misses_pays_one_onset_cost_until_a_restart),
        cmocka_unit_test(the_kernels_match_the_reference_on_every_isa),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
