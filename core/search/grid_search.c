#include "core/search/grid_search.h"

#include "core/model/likelihood.h"
#include "core/search/offset_cache.h"

// The best tiles are visited first. Those within this many units of each other are visited newest
// first, for cache locality.
constexpr int UNITS_PER_PRIORITY = 8;

// Streams of variates: for the leaves of a tile, for its worker, and for a tile of each level.
enum { LEAF_STREAM = EVALUATION_STREAM + 1, ASSIGNMENT_STREAM, TILE_STREAM };

constexpr int DEADLINE_CHECK_INTERVAL = 128;

typedef struct {
    GridSearch *search;
    Pruner *pruner;
    const Lattice *lattice;
    const Level *levels;
    double log_peak;
    CostHeuristic heuristic;
    int work_until_poll; // in tiles and leaves, which take a similar time
    OffsetCache *offsets;
} Traversal;

// A tile at one heading, with its quantized costs.
typedef struct {
    LatticeIndex index;
    int level;
    SurvivalKey parent;
    float variate;
    double top; // the log density at quantized cost 0: the peak, minus the prior's cost here
    int limit;  // no quarter with a higher quantized cost survives
    const TileCosts *costs;
} BoundedTile;

// Returns the lowest cost of the prior in a tile.
static double compute_prior_cost(const Traversal *traversal, int level, LatticeIndex tile) {
    const Prior *prior = &traversal->search->leaves.posterior->prior;
    if (prior->is_whole_map && prior->components.count == 0)
        return 0;
    const Box box = get_tile_box(traversal->lattice, level, tile);
    return prior->log_peak - prior_get_upper_bound(prior, &box);
}

static int get_min_cost(const TileCosts *costs) {
    const uint8_t *quarters = costs->quarters;
    return (int)min_size(min_size(quarters[0], quarters[1]), min_size(quarters[2], quarters[3]));
}

static SurvivalKey make_quarter_key(const Traversal *traversal, const BoundedTile *tile,
                                    int count) {
    const double cost =
        heuristic_estimate_cost(&traversal->heuristic, get_quarter_log2_side(tile->level), count);
    return make_child_key(tile->parent, tile->top - cost, tile->variate);
}

// Lists the lanes whose cost may be below `cost` plus their variate. Filtering first, without
// branches, avoids mispredictions.
static size_t list_surviving_lanes(const Traversal *traversal, const TileCosts *costs,
                                   const float *variates, double cost,
                                   uint8_t lanes[TILE_BOXES + 1]) {
    const float max_cost =
        (float)heuristic_get_max_quantized_cost(&traversal->heuristic, 0, cost) + 1;
    const float units_per_nat = (float)(1 / traversal->heuristic.nats_per_unit);
    uint8_t may_survive[TILE_BOXES];
    for (unsigned lane = 0; lane < TILE_BOXES; lane++)
        may_survive[lane] = (float)costs->boxes[lane] < max_cost + variates[lane] * units_per_nat;
    size_t count = 0;
    for (unsigned lane = 0; lane < TILE_BOXES; lane++) {
        lanes[count] = (uint8_t)lane;
        count += may_survive[lane];
    }
    return count;
}

static Status add_leaves(Traversal *traversal, const BoundedTile *tile, uint64_t reachable_boxes) {
    Leaves *leaves = &traversal->search->leaves;
    const SurvivalKey parent = make_quarter_key(traversal, tile, get_min_cost(tile->costs));
    const float *variates = pruner_get_variates(traversal->pruner, tile->index, LEAF_STREAM);
    uint8_t lanes[TILE_BOXES + 1];
    const size_t count = list_surviving_lanes(
        traversal, tile->costs, variates,
        tile->top - pruner_get_child_threshold(traversal->pruner, parent, 0), lanes);
    Status status = RELOCD_OK;
    double max_log_density = -INFINITY;
    for (size_t i = 0; i < count && status == RELOCD_OK; i++) {
        const unsigned box = get_lane_box(lanes[i]);
        const double cost =
            heuristic_estimate_cost(&traversal->heuristic, 0, tile->costs->boxes[lanes[i]]);
        const Leaf leaf = {{tile->index.x * TILE_SIDE + (int)(box % TILE_SIDE),
                            tile->index.y * TILE_SIDE + (int)(box / TILE_SIDE),
                            tile->index.heading},
                           make_child_key(parent, tile->top - cost, variates[lanes[i]])};
        if (reachable_boxes >> box & 1U && pruner_keeps(traversal->pruner, leaf.key)) {
            max_log_density = max_double(max_log_density, leaf.key.log_density);
            traversal->work_until_poll--;
            status = leaves_add(leaves, leaf);
        }
    }
    // A leaf that may be the best so far is evaluated at once, as it would raise the threshold.
    return status == RELOCD_OK && max_log_density > traversal->pruner->best
               ? leaves_evaluate(leaves)
               : status;
}

static Status queue_quarters(Traversal *traversal, const BoundedTile *tile) {
    const int level = tile->level - 1;
    const Level *below = &traversal->levels[level];
    const double prior = (traversal->log_peak - tile->top) / traversal->heuristic.nats_per_unit;
    for (int quarter = 0; quarter < 4; quarter++) {
        const int count = tile->costs->quarters[quarter];
        const LatticeIndex index = {2 * tile->index.x + quarter % 2,
                                    2 * tile->index.y + quarter / 2, tile->index.heading};
        if (count > tile->limit || index.x >= below->columns || index.y >= below->rows)
            continue;
        const SurvivalKey key = make_quarter_key(traversal, tile, count);
        const SearchNode node = {index, level, (float)(traversal->log_peak - key.log_density),
                                 key.variate};
        const int priority = (count + (int)prior) / UNITS_PER_PRIORITY;
        if (!bucket_queue_push(traversal->search->plan->context, &traversal->search->queue, node,
                               (size_t)priority))
            return RELOCD_OUT_OF_MEMORY;
    }
    return RELOCD_OK;
}

// Returns the highest quantized cost at which a part of the tile with `log2_side` survives, or -1.
static inline int compute_cost_limit(const Traversal *traversal, const BoundedTile *tile,
                                     int log2_side) {
    const double cost =
        tile->top - pruner_get_child_threshold(traversal->pruner, tile->parent, tile->variate);
    return (int)(clamp(heuristic_get_max_quantized_cost(&traversal->heuristic, log2_side, cost), -1,
                       UINT8_MAX) +
                 1) -
           1;
}

static bool is_running(const GridSearch *search) {
    return search->status == RELOCD_OK && !search->is_interrupted;
}

// A node's own costs bound it more tightly than its parent's did, which keeps envelope levels
// small.
static Status record_visit(Traversal *traversal, SearchNode node, double top,
                           const TileCosts *costs) {
    const int min_cost = (int)min_double(get_min_cost(&costs[0]), get_min_cost(&costs[1]));
    const double cost =
        heuristic_estimate_cost(&traversal->heuristic, get_node_log2_side(node.level), min_cost);
    node.cost = max_float(node.cost, (float)(traversal->log_peak - top + cost));
    const SearchPlan *plan = traversal->search->plan;
    return visited_nodes_add(traversal->search->plan->context, &traversal->search->visited, &node,
                             traversal->pruner, plan->max_node_count / plan->worker_count);
}

static void visit_node(Traversal *traversal, const SearchNode *node) {
    GridSearch *search = traversal->search;
    const SearchPlan *plan = search->plan;
    const int level = node->level;
    const LatticeIndex index = node->index;
    const Level *tiles = &traversal->levels[level];
    const uint64_t reachable_boxes = tiles->reachable_boxes[index.y * tiles->columns + index.x];
    BoundedTile half = {
        .index = index, .level = level, .parent = search_node_get_key(node, traversal->pruner)};
    if (!reachable_boxes || !pruner_keeps(traversal->pruner, half.parent))
        return;
    const float *variates =
        pruner_get_variates(traversal->pruner, index, TILE_STREAM + (unsigned)level);
    half.variate =
        max_float(variates[0], variates[1]); // the higher variate sets the limit for both halves
    half.top = traversal->log_peak - compute_prior_cost(traversal, level, index);
    // An exact search needs the costs down to the threshold of the node itself, which is lower.
    const int limit = compute_cost_limit(traversal, &half,
                                         plan->is_exact ? get_node_log2_side(level)
                                                        : get_quarter_log2_side(level));
    if (limit < 0)
        return;
    if (traversal->work_until_poll-- <= 0) {
        traversal->work_until_poll = DEADLINE_CHECK_INTERVAL;
        if (context_is_cancelled(plan->context))
            search->is_interrupted = true;
    }
    const Tile tile = {tiles, offset_cache_get(traversal->offsets, level, index.heading), index.x,
                       index.y, (uint8_t)limit};
    TileCosts costs[TILE_HEADINGS];
    if (!KERNEL_CALL(plan->context->isa, tile_compute_costs, &plan->bounds, &tile, costs))
        return;
    if (plan->is_exact && level < traversal->lattice->top_level)
        search->status = record_visit(traversal, *node, half.top, costs);
    for (int h = 0; h < TILE_HEADINGS && is_running(search); h++) {
        half.index.heading = TILE_HEADINGS * index.heading + h;
        half.variate = variates[h];
        half.limit = compute_cost_limit(traversal, &half, get_quarter_log2_side(level));
        half.costs = &costs[h];
        search->status = level > 0 ? queue_quarters(traversal, &half)
                                   : add_leaves(traversal, &half, reachable_boxes);
    }
}

static void visit_top_level(Traversal *traversal, size_t worker) {
    const GridSearch *search = traversal->search;
    const int top = traversal->lattice->top_level;
    const int headings =
        (int)((unsigned)traversal->lattice->headings >> (unsigned)top) / TILE_HEADINGS;
    const Level *tiles = &traversal->levels[top];
    for (int tile = 0; tile < tiles->columns * tiles->rows; tile++) {
        for (int heading = 0;
             heading < headings && tiles->reachable_boxes[tile] && is_running(search); heading++) {
            const SearchNode root = {
                .index = {tile % tiles->columns, tile / tiles->columns, heading},
                .level = top,
                .cost = -INFINITY};
            // With round-robin assignment, the tiles of regular aisles could all go to one worker.
            if (lattice_index_hash(root.index, ASSIGNMENT_STREAM) % search->plan->worker_count ==
                worker)
                visit_node(traversal, &root);
        }
    }
}

void grid_search_run(GridSearch *search, size_t worker) {
    SearchPlan *plan = search->plan;
    const Posterior *posterior = search->leaves.posterior;
    const Lattice *lattice = likelihood_get_lattice(posterior->likelihood);
    const Level *levels = posterior->config.map->grid_layer->pyramid.levels;
    Traversal traversal = {
        .search = search,
        .pruner = &plan->pruner,
        .lattice = lattice,
        .levels = levels,
        .log_peak = plan->pruner.config.log_peak,
        .heuristic = plan->heuristic,
        .offsets = offset_cache_create(
            plan->context, &(OffsetCacheConfig){&plan->bounds, lattice, levels, plan->is_by_centre,
                                                plan->context->isa})};
    search->leaves.context = plan->context;
    search->leaves.pruner = &plan->pruner;
    search->leaves.is_by_centre = plan->is_by_centre;
    if (!traversal.offsets)
        search->status = RELOCD_OUT_OF_MEMORY;
    visit_top_level(&traversal, worker);
    for (SearchNode node; is_running(search) && bucket_queue_pop(&search->queue, &node);)
        visit_node(&traversal, &node);
    if (search->status == RELOCD_OK)
        search->status = leaves_evaluate(&search->leaves);
    bucket_queue_free(&search->queue);
    memory_free(traversal.offsets);
}
