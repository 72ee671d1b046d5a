#include "core/search/strategy.h"

#include "core/base/log_space.h"
#include "core/search/grid_plan.h"
#include "core/search/landmark_search.h"
#include "core/search/parallel_search.h"

static const SearchConfig HYPOTHESIS_SEARCH = {
    .log_min_mass = -INFINITY, .margin = 6, .target_leaf_count = 500, .discount = 4};
static const SearchConfig HISTOGRAM_SEARCH = {
    .log_min_mass = -INFINITY, .margin = 14, .target_leaf_count = 50'000};
// The variance from sampling leaves then adds a fifth to that of the draws.
constexpr double LEAVES_PER_DRAW = 5;

// A grid search whose threshold never rose is retried with a lower one, while much of the mass
// rests on a few leaves that survived the roulette.
constexpr int MAX_RETRIES = 1;
constexpr double RETRY_STEP_NATS = 4;
constexpr double MAX_ROULETTE_MASS_FRACTION = 0.25;
constexpr size_t MAX_RETRY_LEAF_RATIO = 4; // to the target count

// Below the threshold of an exact envelope, proposals are wasted. A search that is one nat deeper
// saves a factor of e of them, and visits more tiles. The costs balance where a leaf at the
// threshold would get about this many proposals.
constexpr double PROPOSALS_PER_LEAF = 0.02;
constexpr double MIN_EXACT_MARGIN_NATS = 3;
constexpr double DEFAULT_MASS_IN_BEST_LEAVES = 10;
constexpr double MIN_LEAVES_FOR_PILOT_SEARCH = 1e4;

constexpr double HYPOTHESIS_MASS_RESOLUTION = 1e-4;
constexpr double HISTOGRAM_MASS_RESOLUTION = 5e-6;
// With more landmarks without ids, generic splitting may exceed the box limit for a histogram.
constexpr size_t MAX_GENERIC_HISTOGRAM_LANDMARKS = 1000;

static Status search_grid_once(const Context *context, Posterior *posterior, SearchConfig config,
                               SearchPlan *plan, Envelope *envelope, bool *complete) {
    const Status status = plan_search(context, posterior, config, plan);
    return status == RELOCD_OK ? run_parallel_search(posterior, plan, envelope, complete) : status;
}

static bool is_dominated_by_roulette(const Envelope *envelope, double log_external_mass) {
    const double log_total = log_add(envelope->log_estimate, log_external_mass);
    double fraction = 0;
    for (size_t i = 0; i < envelope->boxes.count; i++) {
        const Box *box = &envelope->boxes.items[i];
        if (box->log_volume > log(box_volume(box)))
            fraction += exp(box->log_density + box->log_volume - log_total);
    }
    return fraction > MAX_ROULETTE_MASS_FRACTION;
}

static Status search_grid_for_hypotheses(const Context *context, Posterior *posterior,
                                         const EnvelopeRequest *request, Envelope *envelope,
                                         bool *complete) {
    SearchConfig config = HYPOTHESIS_SEARCH;
    config.target_leaf_count =
        (uint32_t)clamp(LEAVES_PER_DRAW * request->draw_count, HYPOTHESIS_SEARCH.target_leaf_count,
                        HISTOGRAM_SEARCH.target_leaf_count);
    for (int retry_count = 0;; retry_count++) {
        config.log_min_mass = request->log_min_mass - retry_count * RETRY_STEP_NATS;
        SearchPlan plan;
        const Status status =
            search_grid_once(context, posterior, config, &plan, envelope, complete);
        envelope->coarse =
            status == RELOCD_OK && is_dominated_by_roulette(envelope, request->log_external_mass);
        const Pruner *pruner = &plan.pruner;
        if (!envelope->coarse || !*complete || retry_count == MAX_RETRIES ||
            pruner_get_threshold(pruner) > pruner->config.initial_threshold ||
            envelope->boxes.count > MAX_RETRY_LEAF_RATIO * pruner->config.target_leaf_count)
            return status;
        envelope_free(envelope);
    }
}

// Where it is fast, a pilot search first estimates the best leaf and the mass.
static Status search_grid_exactly(const Context *context, Posterior *posterior, double draw_count,
                                  Envelope *envelope, bool *complete) {
    Envelope pilot = {.log_estimate = -INFINITY};
    SearchPlan plan;
    Status status = plan_search(context, posterior, HYPOTHESIS_SEARCH, &plan);
    if (status == RELOCD_OK && plan.is_by_centre &&
        count_possible_leaves(posterior) > MIN_LEAVES_FOR_PILOT_SEARCH)
        status = run_parallel_search(posterior, &plan, &pilot, complete);

    double log_best_mass = -INFINITY;
    double log_relative_mass = log(DEFAULT_MASS_IN_BEST_LEAVES);
    if (pilot.log_estimate > -INFINITY) {
        log_best_mass = envelope_get_peak(&pilot).low + get_log_leaf_volume(posterior);
        log_relative_mass = pilot.log_estimate - log_best_mass;
    }
    envelope_free(&pilot);
    if (status != RELOCD_OK)
        return status;
    const double margin =
        max_double(log(draw_count / PROPOSALS_PER_LEAF) - log_relative_mass, MIN_EXACT_MARGIN_NATS);
    const SearchConfig config = {.log_min_mass = log_best_mass - margin, .margin = margin};
    return search_grid_once(context, posterior, config, &plan, envelope, complete);
}

static Status search_grid(const Context *context, Posterior *posterior,
                          const EnvelopeRequest *request, Envelope *envelope, bool *complete) {
    if (request->purpose == ENVELOPE_FOR_HYPOTHESES)
        return search_grid_for_hypotheses(context, posterior, request, envelope, complete);
    if (request->purpose == ENVELOPE_FOR_EXACT_DRAWS)
        return search_grid_exactly(context, posterior, request->draw_count, envelope, complete);
    SearchPlan plan;
    return search_grid_once(context, posterior, HISTOGRAM_SEARCH, &plan, envelope, complete);
}

// The landmark search only samples light boxes, so it cannot serve exact draws.
static Status try_landmark_search(const Context *context, const Posterior *posterior,
                                  const EnvelopeRequest *request, Envelope *envelope,
                                  bool *complete) {
    const LandmarkLayer *landmarks = posterior->config.map->landmark_layer;
    if (request->purpose == ENVELOPE_FOR_HYPOTHESES)
        return search_landmarks(posterior, request->log_external_mass, HYPOTHESIS_MASS_RESOLUTION,
                                context, envelope, complete);
    if (request->purpose == ENVELOPE_FOR_HISTOGRAM && landmarks &&
        landmarks->count > MAX_GENERIC_HISTOGRAM_LANDMARKS)
        return search_landmarks(posterior, -INFINITY, HISTOGRAM_MASS_RESOLUTION, context, envelope,
                                complete);
    return RELOCD_NOT_APPLICABLE;
}

Status build_envelope(const Context *context, Posterior *posterior, const EnvelopeRequest *request,
                      Envelope *envelope, bool *complete) {
    *envelope = (Envelope){.log_estimate = -INFINITY};
    Status status = try_landmark_search(context, posterior, request, envelope, complete);
    if (status == RELOCD_NOT_APPLICABLE)
        status = search_grid(context, posterior, request, envelope, complete);
    // Large boxes can represent a posterior that has too many leaves.
    if (status == RELOCD_NOT_APPLICABLE || status == RELOCD_TOO_LARGE)
        status = envelope_from_root(context, envelope, &posterior->density);
    envelope->is_exact = request->purpose == ENVELOPE_FOR_EXACT_DRAWS;
    return status;
}
