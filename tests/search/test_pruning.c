// Russian roulette down a tree, against its closed form.
#include "core/search/pruning.h"
#include "tests/support/unit.h"

constexpr int TRIALS = 200000;
constexpr int DEPTH = 5;

static void survival_depends_only_on_the_density_of_a_box(void **) {
    const double log_densities[DEPTH] = {-1, -3.5, -3.5, -4.2, -6};
    Pruner pruner;
    pruner_init(
        &pruner,
        &(PrunerConfig){.initial_threshold = -INFINITY, .margin = 3, .target_leaf_count = 1000});
    pruner_raise(&pruner, 0);
    double weights[DEPTH] = {};
    for (int trial = 0; trial < TRIALS; trial++) {
        SurvivalKey box = {0, 0};
        for (unsigned level = 0; level < DEPTH && pruner_keeps(&pruner, box); level++) {
            const float variate = *pruner_get_variates(&pruner, (LatticeIndex){trial, 7, 3}, level);
            const bool is_predicted =
                log_densities[level] >= pruner_get_child_threshold(&pruner, box, variate);
            box = make_child_key(box, log_densities[level], variate);
            assert_int_equal(pruner_keeps(&pruner, box), is_predicted);
            weights[level] += is_predicted ? exp(pruner_get_log_weight(&pruner, box)) / TRIALS : 0;
        }
    }
    for (size_t level = 0; level < DEPTH; level++)
        assert_close(weights[level], 1, 0.03);
}

static void the_threshold_rises_to_the_target_count_but_stays_near_the_best(void **) {
    Pruner pruner;
    pruner_init(
        &pruner,
        &(PrunerConfig){.initial_threshold = -INFINITY, .margin = 9, .target_leaf_count = 100});
    const double log_densities[] = {-8.1, -6.1, -2.1, -0.6};
    const double thresholds[] = {-8.25, -6.25, -2.25, -1.5};
    for (size_t i = 0; i < 4; i++) {
        for (int leaf = 0; leaf < 100; leaf++)
            pruner_count_leaf(&pruner, (SurvivalKey){log_densities[i], 0});
        pruner_raise(&pruner, -2);
        assert_close(pruner_get_threshold(&pruner), thresholds[i], 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(survival_depends_only_on_the_density_of_a_box),
        cmocka_unit_test(the_threshold_rises_to_the_target_count_but_stays_near_the_best),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
