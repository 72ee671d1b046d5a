#include "core/sampler/histogram.h"

// The envelope is refined until no box can hide much of the mass. Then, unless there are very many
// modes, it is refined until each box is light, or small beside a bin.
static const RefinementConfig COARSE_REFINEMENT = {
    .draws = 2000, .mass_resolution = 1e-3, .log_external_mass = -INFINITY};
static const RefinementConfig FINE_REFINEMENT = {
    .draws = 1e5, .mass_resolution = 2e-5, .log_external_mass = -INFINITY, .max_box_count = 400000};
constexpr double BOXES_PER_BIN = 16; // along each axis
// A marginal has room for finer bins than the whole grid.
constexpr size_t MARGINAL_POSITION_BINS = 200;
constexpr size_t MARGINAL_HEADING_BINS = 360;
constexpr double NEGLIGIBLE_MASS = 1e-13;

// The bins that an interval of one axis overlaps.
typedef struct {
    const Bins *bins;
    Interval span;
    size_t first, last;
} Overlap;

static Overlap find_overlap(const Bins *bins, double middle, double half) {
    const Interval span = {middle - half, middle + half};
    return (Overlap){bins, span, bins_find(bins, span.low), bins_find(bins, span.high)};
}

// Returns the fraction of the interval that is in `bin`. The outermost bins take any excess.
static double get_fraction_in(const Overlap *overlap, size_t bin) {
    const Interval part = {
        bin == overlap->first ? overlap->span.low : bins_at(overlap->bins, bin, 0),
        bin == overlap->last ? overlap->span.high : bins_at(overlap->bins, bin, 1)};
    return overlap->first == overlap->last
               ? 1
               : max_double(interval_length(part), 0) / interval_length(overlap->span);
}

static void add_mass(Histogram *histogram, Pose centre, Pose half, double mass) {
    const Bins *axes = histogram->axes;
    const Overlap x = find_overlap(&axes[0], centre.x, half.x);
    const Overlap y = find_overlap(&axes[1], centre.y, half.y);
    const Overlap theta = find_overlap(&axes[2], centre.theta, half.theta);
    for (size_t k = theta.first; k <= theta.last; k++) {
        for (size_t j = y.first; j <= y.last; j++) {
            const double row_mass = mass * get_fraction_in(&theta, k) * get_fraction_in(&y, j);
            double *row = histogram->probabilities + (k * axes[1].count + j) * axes[0].count;
            for (size_t i = x.first; i <= x.last; i++)
                row[i] += row_mass * get_fraction_in(&x, i);
        }
    }
}

// Boxes that matter are small, so those of a rotated grid are treated as aligned with the map's
// axes.
static void add_box(Histogram *histogram, const Box *box, Point axis, double mass) {
    const Bins *headings = &histogram->axes[2];
    const double middle = bins_at(headings, 0, (double)headings->count / 2);
    const double theta = middle + angle_wrap(box->centre.theta - middle);
    const bool is_transposed = fabs(axis.y) > fabs(axis.x);
    // A box across the ends of the headings is spread in two parts.
    for (int turn_count = -1; turn_count <= 1; turn_count++) {
        const Interval part =
            interval_overlap((Interval){theta + turn_count * TAU - box->half.theta,
                                        theta + turn_count * TAU + box->half.theta},
                             (Interval){middle - PI, middle + PI});
        const double half_turn = interval_length(part) / 2;
        if (half_turn > 0)
            add_mass(histogram, (Pose){box->centre.x, box->centre.y, interval_middle(part)},
                     (Pose){is_transposed ? box->half.y : box->half.x,
                            is_transposed ? box->half.x : box->half.y, half_turn},
                     mass * half_turn / box->half.theta);
    }
}

static RefinementConfig make_fine_refinement(Pose detail) {
    const double half = min_double(detail.x, detail.y) / BOXES_PER_BIN / 2;
    RefinementConfig refinement_config = FINE_REFINEMENT;
    refinement_config.min_half = (Pose){half, half, detail.theta / BOXES_PER_BIN / 2};
    return refinement_config;
}

Pose histogram_set_axes(Histogram *histogram, const Region *region,
                        const relocd_histogram_config *config) {

    const bool is_xy = config->marginal == RELOCD_MARGINAL_XY;
    const bool is_theta = config->marginal == RELOCD_MARGINAL_THETA;
    Bins *axes = histogram->axes;
    const size_t position_count = is_xy ? MARGINAL_POSITION_BINS : DEFAULT_POSITION_BINS;
    axes[0] = bins_over(region->x, config->steps.x, position_count);
    axes[1] = bins_over(region->y, config->steps.y, position_count);
    axes[2] = bins_over(region->theta, config->steps.theta,
                        is_theta ? MARGINAL_HEADING_BINS : DEFAULT_HEADING_BINS);
    // With equal steps, a marginal is then exactly the sum of the whole grid.
    const Pose detail = {axes[0].step, axes[1].step, axes[2].step};
    if (is_xy)
        axes[2] = bins_over(region->theta, 0, 1);
    if (is_theta) {
        axes[0] = bins_over(region->x, 0, 1);
        axes[1] = bins_over(region->y, 0, 1);
    }
    return detail;
}

void relocd_histogram_free(Histogram *histogram) {
    memory_free(histogram->probabilities);
    histogram->probabilities = nullptr;
}

Status histogram_fill(Envelope *envelope, Pose detail, const Context *context,
                      Histogram *histogram) {
    histogram->probabilities = nullptr;
    histogram->log_evidence = NAN;
    bool is_refined = true;
    Status status = refine_envelope(envelope, &COARSE_REFINEMENT, context, &is_refined);
    const RefinementConfig refinement_config = make_fine_refinement(detail);
    if (status == RELOCD_OK && is_refined)
        status = refine_envelope(envelope, &refinement_config, context, &is_refined);
    histogram->complete = !context_is_cancelled(context);
    if (status != RELOCD_OK || !histogram->complete)
        return status;
    if (envelope->log_estimate == -INFINITY)
        return RELOCD_IMPOSSIBLE;
    if (!is_refined)
        return RELOCD_TOO_LARGE;
    histogram->probabilities =
        context_allocate_zeroed(context, (size_t)grid_cells(histogram->axes), sizeof(double));
    if (!histogram->probabilities)
        return RELOCD_OUT_OF_MEMORY;
    histogram->log_evidence = envelope->log_estimate;
    for (size_t i = 0; i < envelope->boxes.count; i++) {
        const Box *box = &envelope->boxes.items[i];
        const double mass = exp(box->log_density + box->log_volume - envelope->log_estimate);
        if (mass > NEGLIGIBLE_MASS)
            add_box(histogram, box, envelope->density->axis, mass);
    }
    return RELOCD_OK;
}
