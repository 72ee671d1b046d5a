#include "core/search/envelope.h"

#include "core/base/log_space.h"
#include "core/base/vector_math.h"

// What a split costs, in proposals.
constexpr double SPLIT_COST_PROPOSALS = 6;
// A box whose bound is within this of the density at its centre already accepts most proposals.
constexpr double TIGHT_BOUND_NATS = 0.7;
constexpr double NEGLIGIBLE_MASS_FRACTION = 1e-3; // of the mass

constexpr int DEADLINE_CHECK_INTERVAL = 4;

typedef struct {
    double log_mass; // under the bound
    size_t box;
} HeapEntry;

typedef struct {
    Envelope *envelope;
    const RefinementConfig *config;
    HeapEntry *heap; // of the boxes that need splitting
    size_t heap_count, heap_capacity;
    LogSum mass;
    double log_loose_mass, log_coarse_mass; // masses above which a box needs splitting
} Refinement;

static LogSum sum_midpoint_mass(const Boxes *boxes) {
    LogSum mass = log_sum_zero();
    for (size_t i = 0; i < boxes->count; i++)
        log_sum_add(&mass, boxes->items[i].log_density + boxes->items[i].log_volume);
    return mass;
}

void envelope_from_boxes(Envelope *envelope, const Density *density, Boxes boxes,
                         double log_threshold) {
    *envelope = (Envelope){.density = density,
                           .boxes = boxes,
                           .log_threshold = log_threshold,
                           .log_estimate = log_sum_total(sum_midpoint_mass(&boxes))};
}

Status envelope_from_root(const Context *context, Envelope *envelope, const Density *density) {
    Boxes boxes = {};
    Box *root = boxes_add_root(context, &boxes, density);
    if (!root)
        return RELOCD_OUT_OF_MEMORY;
    density->bound(density->user_data, root, 1, -INFINITY);
    boxes.count = root->log_upper_bound > -INFINITY;
    envelope_from_boxes(envelope, density, boxes, -INFINITY);
    return RELOCD_OK;
}

void envelope_free(Envelope *envelope) {
    memory_free(envelope->boxes.items);
    envelope->boxes = (Boxes){};
    while (envelope->level_count > 0)
        memory_free(envelope->levels[--envelope->level_count].centres);
}

Interval envelope_get_peak(const Envelope *envelope) {
    Interval peak = {-INFINITY, envelope->log_threshold};
    for (size_t i = 0; i < envelope->boxes.count; i++) {
        peak.low = max_double(peak.low, envelope->boxes.items[i].log_density);
        peak.high = max_double(peak.high, envelope->boxes.items[i].log_upper_bound);
    }
    return peak;
}

static void set_thresholds(Refinement *refinement) {
    const double log_total =
        log_add(log_sum_total(refinement->mass), refinement->config->log_external_mass);
    refinement->log_loose_mass = log_total + log(SPLIT_COST_PROPOSALS / refinement->config->draws);
    refinement->log_coarse_mass = refinement->config->mass_resolution < 1
                                      ? log_total + log(refinement->config->mass_resolution)
                                      : INFINITY;
}

static bool needs_split(const Refinement *refinement, const Box *box) {
    if (refinement->config->max_box_count > 0 &&
        refinement->envelope->boxes.count >= refinement->config->max_box_count)
        return false;
    const Pose min_half = refinement->config->min_half;
    if (box->half.x <= min_half.x && box->half.y <= min_half.y && box->half.theta <= min_half.theta)
        return false;
    const bool is_loose = box->log_upper_bound + box->log_volume > refinement->log_loose_mass &&
                          box->log_upper_bound - box->log_density > TIGHT_BOUND_NATS;
    const double half = box_longest_half(box, refinement->envelope->density->rotation_radius);
    const bool broad = refinement->config->broad > 0 && 2 * half > refinement->config->broad;
    const bool coarse =
        box->log_density + box->log_volume > refinement->log_coarse_mass - (broad ? log(10) : 0);
    return (is_loose || coarse) && half > BOX_MIN_HALF_SIDE_METRES;
}

static bool queue_if_needed(const Context *context, Refinement *refinement, size_t index) {
    const Box *box = &refinement->envelope->boxes.items[index];
    if (!needs_split(refinement, box))
        return true;
    HeapEntry *heap = array_reserve(context, refinement->heap, &refinement->heap_capacity,
                                    refinement->heap_count + 1, sizeof *heap);
    if (!heap)
        return false;
    refinement->heap = heap;
    const HeapEntry entry = {box->log_upper_bound + box->log_volume, index};
    size_t at = refinement->heap_count++;
    for (; at > 0 && heap[(at - 1) / 2].log_mass < entry.log_mass; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
    return true;
}

static size_t pop_heaviest(Refinement *refinement) {
    HeapEntry *heap = refinement->heap;
    const size_t heaviest = heap[0].box;
    const size_t count = --refinement->heap_count;
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += heap[child + 1].log_mass > heap[child].log_mass;
        if (heap[child].log_mass <= heap[count].log_mass)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = heap[count];
    return heaviest;
}

// Splits as many of the heaviest boxes as one kernel call can bound.
static bool split_batch(const Context *context, Refinement *refinement) {
    Envelope *envelope = refinement->envelope;
    Boxes *boxes = &envelope->boxes;
    Box children[BATCH_SIZE];
    size_t free_indices[BATCH_SIZE];
    size_t count = 0;
    size_t free_count = 0;
    while (refinement->heap_count > 0 && count + BOX_CHILDREN <= BATCH_SIZE) {
        const size_t index = pop_heaviest(refinement);
        Box *parent = &boxes->items[index];
        if (!needs_split(refinement, parent))
            continue;
        count += box_split(parent, envelope->density->axis, envelope->density->rotation_radius,
                           children + count);
        log_sum_remove(&refinement->mass, parent->log_density + parent->log_volume);
        parent->log_upper_bound = parent->log_density = -INFINITY;
        free_indices[free_count++] = index;
    }
    if (!boxes_reserve(context, boxes, BATCH_SIZE))
        return false;
    envelope->density->bound(envelope->density->user_data, children, count,
                             envelope->log_threshold);
    for (size_t i = 0; i < count; i++)
        if (children[i].log_upper_bound > envelope->log_threshold)
            log_sum_add(&refinement->mass, children[i].log_density + children[i].log_volume);
    set_thresholds(refinement);
    for (size_t i = 0; i < count; i++) {
        if (!(children[i].log_upper_bound > envelope->log_threshold))
            continue;
        const size_t index = free_count > 0 ? free_indices[--free_count] : boxes->count++;
        boxes->items[index] = children[i];
        if (!queue_if_needed(context, refinement, index))
            return false;
    }
    return true;
}

// Removes the boxes that were split or pruned, and sums the mass again.
static void compact_boxes(Refinement *refinement) {
    Boxes *boxes = &refinement->envelope->boxes;
    size_t kept = 0;
    for (size_t i = 0; i < boxes->count; i++)
        if (boxes->items[i].log_upper_bound > refinement->envelope->log_threshold)
            boxes->items[kept++] = boxes->items[i];
    boxes->count = kept;
    refinement->mass = sum_midpoint_mass(boxes);
    refinement->envelope->log_estimate = log_sum_total(refinement->mass);
    set_thresholds(refinement);
}

// Prunes densities that would be negligible even if they filled the whole root.
static void raise_threshold(Refinement *refinement) {
    Envelope *envelope = refinement->envelope;
    const double log_total =
        log_add(log_sum_total(refinement->mass), refinement->config->log_external_mass);
    const double low =
        log_total + log(NEGLIGIBLE_MASS_FRACTION / box_volume(&envelope->density->root));
    envelope->log_threshold = max_double(envelope->log_threshold, low);
}

// Splits until no queued box needs it. Returns false if it stops for another reason.
static bool split_queued(Refinement *refinement, const Context *context, Status *status) {
    for (size_t batch = 0; refinement->heap_count > 0; batch++) {
        if (batch % DEADLINE_CHECK_INTERVAL == 0 && context_is_cancelled(context))
            return false;
        if (refinement->envelope->boxes.count > ENVELOPE_MAX_BOXES) {
            raise_threshold(refinement);
            refinement->heap_count = 0;
            compact_boxes(refinement);
            return refinement->envelope->boxes.count < (size_t)ENVELOPE_MAX_BOXES / 10 * 9;
        }
        if (!split_batch(context, refinement)) {
            *status = RELOCD_OUT_OF_MEMORY;
            return false;
        }
    }
    return true;
}

Status refine_envelope(Envelope *envelope, const RefinementConfig *config, const Context *context,
                       bool *complete) {
    Refinement refinement = {.envelope = envelope, .config = config};
    Status status = RELOCD_OK;
    bool is_running = true;
    // A centre on a peak can overstate the mass, so that boxes which need splitting are skipped.
    for (compact_boxes(&refinement); is_running; compact_boxes(&refinement)) {
        for (size_t i = 0; status == RELOCD_OK && i < envelope->boxes.count; i++)
            status = queue_if_needed(context, &refinement, i) ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
        if (status != RELOCD_OK || refinement.heap_count == 0)
            break;
        is_running = split_queued(&refinement, context, &status);
    }
    memory_free(refinement.heap);
    *complete &= is_running;
    return status;
}
