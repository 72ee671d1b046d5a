#include "core/search/grid_plan.h"

#include "core/search/envelope.h"

// Where a mode could lie between the centres of leaves, they are evaluated by their bounds. Those
// say less about their mass, so a sample needs more of them.
constexpr uint32_t MIN_UNRESOLVED_LEAF_COUNT = 2000;
// See CostHeuristic. The lower the total of the terms' caps, the more of a box is as good as its
// bound: from one row of leaves to all of them.
constexpr double COST_WEIGHT = 2;
static const Interval BONUS_NATS = {0.8, 2.1};
constexpr double FULL_SCAN_COST_NATS = 40; // of missing all endpoints
constexpr double LEVEL_STEP_NATS = 2.08;   // a box has eight times the volume of a child
constexpr size_t MAX_NODE_COUNT = 4 * (size_t)ENVELOPE_MAX_BOXES;

double get_log_leaf_volume(const Posterior *posterior) {
    return log(lattice_get_leaf_volume(likelihood_get_lattice(posterior->likelihood)));
}

static CostHeuristic make_heuristic(const FieldTerms *terms, const SearchPlan *plan,
                                    double discount) {
    if (plan->is_exact)
        return (CostHeuristic){.nats_per_unit = plan->bounds.nats_per_unit,
                               .weight = 1,
                               .bonus = LEVEL_STEP_NATS,
                               .min_log2_side = get_quarter_log2_side(0)};
    const double endpoint_count = (double)(terms->count - terms->disc_count);
    const double fraction_of_full_scan = min_double(
        endpoint_count * min_double(terms->mean_loss.miss_cost, 1) / FULL_SCAN_COST_NATS, 1);
    return (CostHeuristic){.nats_per_unit = plan->bounds.nats_per_unit,
                           .weight = COST_WEIGHT,
                           .bonus = BONUS_NATS.high -
                                    fraction_of_full_scan * interval_length(BONUS_NATS),
                           .discount = fraction_of_full_scan * discount};
}

Status plan_search(const Context *context, const Posterior *posterior, SearchConfig config,
                   SearchPlan *plan) {
    const Likelihood *likelihood = posterior->likelihood;
    const FieldTerms *terms = likelihood_get_field_terms(likelihood);
    if (!terms)
        return RELOCD_NOT_APPLICABLE;
    // Quantized costs count down from the terms' own peak, which is above the attainable one.
    const double log_peak = likelihood_get_traits(likelihood)->log_peak +
                            posterior->prior.log_peak + terms->log_peak -
                            field_terms_get_log_likelihood(terms, 0);
    const double initial_threshold = config.log_min_mass - get_log_leaf_volume(posterior);
    plan->context = context;
    plan->is_exact = config.target_leaf_count == 0;
    plan->max_node_count = MAX_NODE_COUNT;
    const int level_count = plan->is_exact ? likelihood_get_lattice(likelihood)->top_level : 0;
    if (!quantized_bounds_init(&plan->bounds, terms,
                               log_peak - initial_threshold + level_count * LEVEL_STEP_NATS))
        return RELOCD_NOT_APPLICABLE;

    // Another factor may have modes that are narrower than a leaf.
    plan->is_by_centre =
        !plan->is_exact && plan->bounds.is_resolved && likelihood_count_factors(likelihood) == 1;
    if (!plan->is_exact && !plan->is_by_centre &&
        config.target_leaf_count < MIN_UNRESOLVED_LEAF_COUNT)
        config.target_leaf_count = MIN_UNRESOLVED_LEAF_COUNT;
    plan->heuristic = make_heuristic(terms, plan, config.discount);
    pruner_init(&plan->pruner, &(PrunerConfig){log_peak, initial_threshold, config.margin,
                                               config.target_leaf_count});
    return RELOCD_OK;
}
