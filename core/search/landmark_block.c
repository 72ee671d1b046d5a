#include "core/search/landmark_block.h"

#include "core/base/log_space.h"
#include "core/model/likelihood.h"
#include "core/search/associations.h"
#include "core/search/systematic_sampler.h"

constexpr double MIN_SPLIT_MASS_FRACTION = 0.005; // that a box's bound allows
constexpr double TIGHT_BOUND_NATS = 2; // from bound to centre, at which the mass is roughly known
// Blocks narrower than this fraction of their search radius would have nearly the same landmarks.
constexpr double MIN_BLOCK_FRACTION = 0.75;
// Boxes with smaller log fractions of the mass are not summed, and do not refresh the total.
constexpr double SUM_THRESHOLD_NATS = -16;
constexpr double REFRESH_THRESHOLD_NATS = -7;

constexpr int BLOCK_LANDMARKS = 256;
constexpr size_t MAX_ASSOCIATIONS =
    200000; // of a block; those of its descendants may add up to 16 times as many
constexpr int MAX_KEPT_BOXES = 65536;
// About as much work as between two checks of a grid search, because a belief budgets by their
// count.
constexpr int DEADLINE_CHECK_INTERVAL = 1024;

typedef struct {
    Box box;
    size_t first, count; // of its associations
} Node;

typedef struct {
    const Posterior *posterior;
    const LandmarkTerms *terms;
    Block *block;
    const Context *context;
    double log_external_mass, mass_resolution;
    LogSum mass;
    double log_total; // of both; may be slightly stale
    SystematicSampler sampler;
    Node *stack;
    size_t depth, stack_capacity;
    Association *associations; // those of each node on the stack, in its order
    size_t association_count, association_capacity;
    Associations work;
} BlockSearch;

// The landmarks that a term may match from a box.
typedef struct {
    Point centre;
    double translation, radius;
    size_t count;
    BlockSearch *search;
} RangeQuery;

static RangeQuery make_range_query(const LandmarkTerms *terms, const Box *box) {
    RangeQuery query = {.centre = {box->centre.x, box->centre.y},
                        .translation = hypot(box->half.x, box->half.y)};
    for (const LandmarkTerm *term = terms->items; term < terms->items + terms->count; term++)
        query.radius = max_double(query.radius, query.translation + term->range + term->gate);
    return query;
}

static double count_landmarks(void *user_data, Candidates found) {
    RangeQuery *query = user_data;
    query->count += found.count;
    return query->count > BLOCK_LANDMARKS ? -1 : query->radius;
}

bool is_block_small_enough(const Posterior *posterior, const Box *box) {
    const LandmarkTerms *terms = likelihood_get_landmark_terms(posterior->likelihood);
    RangeQuery query = make_range_query(terms, box);
    landmark_index_search(terms->index, query.centre, query.radius, count_landmarks, &query);
    return query.count <= BLOCK_LANDMARKS || query.translation < query.radius * MIN_BLOCK_FRACTION;
}

static Status reserve_associations(BlockSearch *search, size_t extra_count, size_t max_count) {
    if (search->association_count + extra_count > max_count)
        return RELOCD_TOO_LARGE;
    Association *associations =
        array_reserve(search->context, search->associations, &search->association_capacity,
                      search->association_count + extra_count + 1, sizeof *associations);
    search->associations = associations ? associations : search->associations;
    return associations ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
}

static double associate_landmarks(void *user_data, Candidates found) {
    const RangeQuery *query = user_data;
    BlockSearch *search = query->search;
    const LandmarkTerms *terms = search->terms;
    search->block->status =
        reserve_associations(search, found.count * terms->count, MAX_ASSOCIATIONS);
    if (search->block->status != RELOCD_OK)
        return -1;
    for (const Candidate *landmark = found.items; landmark < found.items + found.count;
         landmark++) {
        const double range = sqrt(square(landmark->at.x - query->centre.x) +
                                  square(landmark->at.y - query->centre.y));
        for (size_t m = 0; m < terms->count; m++) {
            search->associations[search->association_count] = (Association){landmark, m};
            search->association_count +=
                fabs(range - terms->items[m].range) <= query->translation + terms->items[m].gate;
        }
    }
    return query->radius;
}

// Adds a box that is not to be split. `kept` has capacity for it.
static void add_leaf(BlockSearch *search, Box *box) {
    const double log_mass = box->log_density + box->log_volume;
    if (log_mass > search->log_total + SUM_THRESHOLD_NATS)
        log_sum_add(&search->mass, log_mass);
    Boxes *kept = &search->block->kept;
    if (systematic_sampler_keeps(&search->sampler, box))
        kept->items[kept->count++] = *box;
    if (log_mass > search->log_total + REFRESH_THRESHOLD_NATS) {
        search->log_total = log_add(search->log_external_mass, log_sum_total(search->mass));
        search->sampler.log_mass_resolution = search->log_total + log(search->mass_resolution);
    }
}

static bool needs_split(const BlockSearch *search, const Box *box) {
    return box->log_upper_bound + box->log_volume >
               search->log_total + log(MIN_SPLIT_MASS_FRACTION) &&
           box->log_upper_bound - box->log_density > TIGHT_BOUND_NATS &&
           box_longest_half(box, search->posterior->density.rotation_radius) >
               BOX_MIN_HALF_SIDE_METRES;
}

// Pushes the parent's `child`th child, with the associations that remain possible in it.
static void push_child(BlockSearch *search, const Node *parent, const Box *box, size_t child) {

    Association *inherited = search->associations + search->association_count;
    size_t count = 0;
    for (size_t k = 0; k < parent->count; k++) {
        inherited[count] = search->associations[parent->first + k];
        count += search->work.min_mahalanobis_squared[k].of[child] <
                 search->terms->items[inherited[count].term].cap;
    }
    search->stack[search->depth++] = (Node){*box, search->association_count, count};
    search->association_count += count;
}

// Reserves memory for all children of `node`.
static Status reserve_children(BlockSearch *search, const Node *node) {
    Boxes *kept = &search->block->kept;
    if (!boxes_limit(kept, MAX_KEPT_BOXES, search->sampler.log_mass_resolution))
        return RELOCD_TOO_LARGE;
    Node *stack = array_reserve(search->context, search->stack, &search->stack_capacity,
                                search->depth + BOX_CHILDREN, sizeof *stack);
    search->stack = stack ? stack : search->stack;
    search->association_count = node->first + node->count;
    return stack && boxes_reserve(search->context, kept, BOX_CHILDREN)
               ? reserve_associations(search, BOX_CHILDREN * node->count, 16 * MAX_ASSOCIATIONS)
               : RELOCD_OUT_OF_MEMORY;
}

// Splits a box into lanes as associations_bound expects them. Returns a bit for each lane that
// holds a child and not a copy.
static unsigned split_into_lanes(const Density *density, const Box *box, Box lanes[BOX_CHILDREN]) {
    const size_t count = box_split(box, density->axis, density->rotation_radius, lanes);
    const bool two_headings = lanes->half.theta < box->half.theta;
    const size_t position_count = two_headings ? count / 2 : count;
    for (size_t i = BOX_CHILDREN; count < BOX_CHILDREN && i-- > 0;)
        lanes[i] = lanes[i % position_count +
                         (two_headings && i >= CHILD_POSITION_COUNT ? position_count : 0)];
    const unsigned first_half = (1U << position_count) - 1;
    return two_headings ? first_half | first_half << (unsigned)CHILD_POSITION_COUNT : first_half;
}

static void split_node(BlockSearch *search, const Node *node) {
    const Posterior *posterior = search->posterior;
    Box children[BOX_CHILDREN];
    const unsigned distinct = split_into_lanes(&posterior->density, &node->box, children);
    search->work.items = search->associations + node->first;
    search->work.count = node->count;
    KERNEL_CALL(search->context->isa, associations_bound, search->terms, &search->work, children);
    prior_bound_in_root(&posterior->prior, children, BOX_CHILDREN);
    size_t best = 0;
    for (size_t i = 1; i < BOX_CHILDREN; i++)
        best = children[i].log_density > children[best].log_density ? i : best;
    // The best child is pushed last, so that the mass is known early.
    for (size_t k = 1; k <= BOX_CHILDREN; k++) {
        const size_t i = (best + k) % BOX_CHILDREN;
        if (!(distinct >> i & 1U))
            continue;
        if (needs_split(search, &children[i]))
            push_child(search, node, &children[i], i);
        else
            add_leaf(search, &children[i]);
    }
}

static Status traverse(BlockSearch *search, const Context *context) {
    Node node = {search->block->box, 0, search->association_count};
    for (size_t work = DEADLINE_CHECK_INTERVAL;; node = search->stack[--search->depth]) {
        work += node.count + search->terms->count;
        if (work > DEADLINE_CHECK_INTERVAL) {
            work = 0;
            search->block->is_interrupted = context_is_cancelled(context);
        }
        const Status status = reserve_children(search, &node);
        if (status != RELOCD_OK || search->block->is_interrupted)
            return status;
        // The mass may have grown since the node was pushed.
        if (needs_split(search, &node.box))
            split_node(search, &node);
        else
            add_leaf(search, &node.box);
        if (search->depth == 0)
            return RELOCD_OK;
    }
}

void search_block(const Posterior *posterior, double log_external_mass, double mass_resolution,
                  const Context *context, Block *block) {
    const LandmarkTerms *terms = likelihood_get_landmark_terms(posterior->likelihood);
    BlockSearch search = {.posterior = posterior,
                          .terms = terms,
                          .block = block,
                          .context = context,
                          .log_external_mass = log_external_mass,
                          .mass_resolution = mass_resolution,
                          .mass = log_sum_zero(),
                          .log_total = log_external_mass,
                          .sampler =
                              make_systematic_sampler(log_external_mass + log(mass_resolution))};
    block->box.log_upper_bound =
        terms->log_peak + prior_get_upper_bound(&posterior->prior, &block->box);
    block->box.log_density = -INFINITY;
    RangeQuery query = make_range_query(terms, &block->box);
    query.search = &search;
    landmark_index_search(terms->index, query.centre, query.radius, associate_landmarks, &query);
    search.work.min_mahalanobis_squared = context_allocate_aligned(
        context, search.association_count + 1, sizeof(ChildValues), alignof(ChildValues));
    search.work.scratch =
        context_allocate_aligned(context, terms->count, sizeof(TermScratch), alignof(ChildValues));
    if (!search.work.min_mahalanobis_squared || !search.work.scratch)
        block->status = RELOCD_OUT_OF_MEMORY;
    if (block->status == RELOCD_OK)
        block->status = traverse(&search, context);
    block->log_mass = log_sum_total(search.mass);
    memory_free(search.work.min_mahalanobis_squared);
    memory_free(search.work.scratch);
    memory_free(search.associations);
    memory_free(search.stack);
}
