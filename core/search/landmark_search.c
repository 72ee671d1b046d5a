#include "core/search/landmark_search.h"

#include "core/base/log_space.h"
#include "core/model/likelihood.h"
#include "core/search/landmark_block.h"
#include "core/search/systematic_sampler.h"

#include <stdatomic.h>

// The resolution needed depends on the mass, which is known only at the end. So a pass assumes a
// mass, and is repeated with a lower one if the result is more than this below it.
constexpr double MAX_SHORTFALL_NATS = 1.5;
constexpr double FIRST_REDUCTION_NATS = 8; // each reduction is twice the last
constexpr double EXPECTED_COST_NATS = 1;   // per term: the mean, if its noise is as stated

// In landmark spacings. A term with many candidates is matched faster by the index.
constexpr double MAX_GATE_SPACINGS = 2;

// The blocks of a batch use the mass found before it, so the result is independent of the number of
// workers.
constexpr int FIRST_BATCH_SIZE = 4;
constexpr int MAX_BATCH_SIZE = 32;

typedef struct {
    const Posterior *posterior;
    const Context *context;
    Boxes blocks, kept;
    double mass_resolution, expected_log_mass, log_mass;
    bool is_interrupted;
    Block batch[MAX_BATCH_SIZE];
    size_t batch_size;
    _Atomic size_t next_block;
} LandmarkSearch;

// Generic splitting is as fast for few landmarks or ids, and the only option for wide gates.
static bool is_search_applicable(const Posterior *posterior) {
    const LandmarkTerms *terms = likelihood_get_landmark_terms(posterior->likelihood);
    bool is_applicable =
        terms && posterior->config.map->landmark_layer->count > MAX_LINEAR_SCAN_LANDMARKS;
    for (size_t m = 0; is_applicable && m < terms->count; m++)
        is_applicable = terms->items[m].is_anonymous &&
                        terms->items[m].gate < MAX_GATE_SPACINGS * terms->spacing;
    return is_applicable;
}

// Returns the log mass of one well-fitting mode, by Laplace's method.
static double estimate_log_mass(const Posterior *posterior) {
    const LandmarkTerms *terms = likelihood_get_landmark_terms(posterior->likelihood);
    const LandmarkTerm *term = terms->items;
    const double count = (double)terms->count;
    const double rotation_radius = posterior->density.rotation_radius;
    const double lateral_sigma =
        term->is_polar ? rotation_radius * term->sigma_bearing : term->sigma;
    const double volume =
        pow(TAU / count, 1.5) * term->sigma * square(lateral_sigma) / rotation_radius;
    return terms->log_peak + posterior->prior.log_peak - EXPECTED_COST_NATS * count + log(volume);
}

static Status partition_root(LandmarkSearch *search) {
    const Density *density = &search->posterior->density;
    Boxes *blocks = &search->blocks;
    if (!boxes_add_root(search->context, blocks, density))
        return RELOCD_OUT_OF_MEMORY;
    for (size_t i = 0; i < blocks->count;) {
        if (is_block_small_enough(search->posterior, &blocks->items[i])) {
            i++;
            continue;
        }
        Box *children = boxes_reserve(search->context, blocks, BOX_CHILDREN);
        if (!children)
            return RELOCD_OUT_OF_MEMORY;
        if (blocks->count > ENVELOPE_MAX_BOXES)
            return RELOCD_TOO_LARGE;
        blocks->count +=
            box_split(&blocks->items[i], density->axis, density->rotation_radius, children) - 1;
        blocks->items[i] = blocks->items[blocks->count];
    }
    return RELOCD_OK;
}

static void search_blocks(void *argument, size_t worker) {
    (void)worker;
    LandmarkSearch *search = argument;
    for (size_t i = search->next_block++; i < search->batch_size; i = search->next_block++)
        search_block(search->posterior, max_double(search->expected_log_mass, search->log_mass),
                     search->mass_resolution / 2, search->context, &search->batch[i]);
}

static Status merge_block(LandmarkSearch *search, const Block *block) {
    Box *boxes = boxes_reserve(search->context, &search->kept, block->kept.count + 1);
    if (!boxes)
        return RELOCD_OUT_OF_MEMORY;
    for (size_t i = 0; i < block->kept.count; i++)
        boxes[i] = block->kept.items[i];
    search->kept.count += block->kept.count;
    search->log_mass = log_add(search->log_mass, block->log_mass);
    search->is_interrupted |= block->is_interrupted;
    const double log_mass_resolution =
        max_double(search->expected_log_mass, search->log_mass) + log(search->mass_resolution);
    return boxes_limit(&search->kept, ENVELOPE_MAX_BOXES, log_mass_resolution) ? block->status
                                                                               : RELOCD_TOO_LARGE;
}

static Status run_batch(LandmarkSearch *search, size_t first, size_t size) {
    for (size_t i = 0; i < size; i++)
        search->batch[i] = (Block){.box = search->blocks.items[first + i]};
    search->batch_size = size;
    search->next_block = 0;
    const Executor *executor = &search->context->executor;
    executor_run(executor, search_blocks, search, executor_count_workers(executor, size));
    Status status = RELOCD_OK;
    for (size_t i = 0; i < size; i++) {
        status = status == RELOCD_OK ? merge_block(search, &search->batch[i]) : status;
        memory_free(search->batch[i].kept.items);
    }
    return status;
}

static Status run_pass(LandmarkSearch *search, double log_external_mass) {
    search->log_mass = log_external_mass;
    search->kept.count = 0;
    Status status = RELOCD_OK;
    for (size_t done = 0;
         done < search->blocks.count && status == RELOCD_OK && !search->is_interrupted;) {
        const size_t size = min_size(min_size(FIRST_BATCH_SIZE + done, MAX_BATCH_SIZE),
                                     search->blocks.count - done);
        status = run_batch(search, done, size);
        done += size;
    }
    return status;
}

Status search_landmarks(const Posterior *posterior, double log_external_mass,
                        double mass_resolution, const Context *context, Envelope *envelope,
                        bool *complete) {
    if (!is_search_applicable(posterior))
        return RELOCD_NOT_APPLICABLE;
    LandmarkSearch search = {.posterior = posterior,
                             .context = context,
                             .mass_resolution = mass_resolution,
                             .expected_log_mass = estimate_log_mass(posterior)};
    Status status = partition_root(&search);
    double reduction = FIRST_REDUCTION_NATS;
    while (status == RELOCD_OK) {
        status = run_pass(&search, log_external_mass);
        if (search.is_interrupted ||
            search.log_mass > search.expected_log_mass - MAX_SHORTFALL_NATS)
            break;
        search.expected_log_mass =
            max_double(search.log_mass, search.expected_log_mass - reduction);
        reduction *= 2;
    }
    memory_free(search.blocks.items);
    if (status != RELOCD_OK) {
        memory_free(search.kept.items);
        return status;
    }
    *complete &= !search.is_interrupted;
    boxes_subsample(&search.kept, search.log_mass + log(mass_resolution));
    envelope_from_boxes(envelope, &posterior->density, search.kept, -INFINITY);
    return RELOCD_OK;
}
