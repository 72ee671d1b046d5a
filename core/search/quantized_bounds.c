#include "core/search/tile.h"

// Units for the cap of a mean endpoint. Fewer are coarser, but let a byte represent a higher cost.
constexpr double MAX_UNITS_PER_CAP = 16;
constexpr double MIN_UNITS_PER_CAP = 5;
// A sum that saturates must be this far above the threshold, or roulette would keep its box.
constexpr double HEADROOM_NATS = 10;
constexpr double MAX_TERM_UNITS = 40;
constexpr double MAX_CAP_NATS = 4.5; // three sigmas
// A search needs losses that saturate within this many leaves, and this total of their caps.
constexpr double MAX_SATURATION_LEAVES = 12;
constexpr double MIN_TOTAL_CAP_NATS = 12;
constexpr double MAX_LEAF_COST_NATS = 0.6; // of a residual of one leaf, in a resolved model

// Returns the smallest residual, in the pyramid's steps, at which the linear bound may start to
// rise.
static double compute_dead_zone(const FieldTerm *term, unsigned unit_count, double nats_per_unit,
                                double steps_per_cell, bool has_half_slope) {
    double dead_zone = 0;
    for (unsigned count = 1; count <= unit_count; count++)
        dead_zone = max_double(dead_zone, robust_loss_invert(term->loss, count * nats_per_unit) *
                                                  steps_per_cell -
                                              (has_half_slope ? 2 * count - 1 : count));
    // Inverted bytes count down from 256 steps, as they were rounded the other way.
    return dead_zone - term->offset * steps_per_cell + (term->sign < 0 ? 256 : 0);
}

static size_t round_up_to_groups(size_t count) {
    return (count + TERM_GROUP_SIZE - 1) / TERM_GROUP_SIZE * TERM_GROUP_SIZE;
}

static unsigned quantize_cost(const QuantizedBounds *bounds, double nats) {
    return (unsigned)min_double(nats / bounds->nats_per_unit + 1e-6, MAX_TERM_UNITS);
}

// Returns a unit of at least `min_unit` nats. Miss costs are rounded down to it, and in an open
// space most have the largest value, so it divides that one.
static double choose_unit(const FieldTerms *terms, double min_unit) {
    double max_cost = 0;
    for (size_t i = terms->disc_count; i < terms->count; i++)
        max_cost = max_double(max_cost, min_double(terms->items[i].loss.miss_cost, MAX_CAP_NATS));
    return max_cost < min_unit ? min_unit : max_cost / floor(max_cost / min_unit + 1e-6);
}

bool quantized_bounds_init(QuantizedBounds *bounds, const FieldTerms *terms, double max_cost) {
    const size_t disc_count = terms->disc_count;
    const RobustLoss mean_loss = terms->mean_loss;
    const double cap = min_double(robust_loss_get_cap(mean_loss), MAX_CAP_NATS);
    const double leaf = terms->distance_field->leaf;
    const double saturation_leaves = robust_loss_invert(mean_loss, cap) / leaf;
    if (cap * (double)terms->count < MIN_TOTAL_CAP_NATS ||
        saturation_leaves > MAX_SATURATION_LEAVES)
        return false;
    const double units_per_cap =
        clamp(floor(UINT8_MAX * cap / (max_double(max_cost, 0) + HEADROOM_NATS)), MIN_UNITS_PER_CAP,
              MAX_UNITS_PER_CAP);
    const size_t term_count =
        min_size(terms->count, disc_count + MAX_QUANTIZED_TERMS - round_up_to_groups(disc_count));
    *bounds = (QuantizedBounds){
        .disc_count = round_up_to_groups(disc_count),
        .count = round_up_to_groups(disc_count) + round_up_to_groups(term_count - disc_count),
        .nats_per_unit = choose_unit(terms, cap / units_per_cap),
        .steps_per_cell = (float)(PYRAMID_STEPS / leaf),
        .has_half_slope = saturation_leaves * PYRAMID_STEPS > 2 * units_per_cap,
        .is_resolved = mean_loss.steepness * square(leaf) < MAX_LEAF_COST_NATS};
    for (size_t slot = 0; slot < bounds->count; slot++)
        bounds->dead_zone[slot] = UINT8_MAX;
    for (size_t i = 0; i < term_count; i++) {
        const FieldTerm *term = &terms->items[i];
        const bool is_endpoint = i >= disc_count;
        const size_t slot = is_endpoint ? i - disc_count + bounds->disc_count : i;
        const unsigned miss_units = quantize_cost(bounds, term->loss.miss_cost);
        const unsigned onset_units = quantize_cost(bounds, term->loss.onset_cost);
        bounds->onset_cost[slot] = repeat_byte(onset_units);
        bounds->x[slot] = term->x;
        bounds->y[slot] = term->y;
        bounds->range[slot] = term->range;
        // A hit that costs more than a miss and its onset is never selected.
        bounds->dead_zone[slot] =
            (float)compute_dead_zone(term, miss_units + onset_units, bounds->nats_per_unit,
                                     bounds->steps_per_cell, bounds->has_half_slope && is_endpoint);
        bounds->miss_cost[slot] = repeat_byte(miss_units);
    }
    return true;
}
