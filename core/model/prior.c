#include "core/model/prior.h"

#include "core/base/log_space.h"

// Of the density on an occupied or unknown cell near free space, relative to a free cell. A map may
// show a parked robot, or a gap where its scanner saw nothing.
constexpr double NON_FREE_LOG_DENSITY_RATIO = -1.5;
// A region without width, such as a known heading, is extended by this on each side.
constexpr double MIN_HALF_WIDTH = 1e-6;
constexpr int AREA_SAMPLES_PER_SIDE = 96;
constexpr int COMPONENT_SAMPLE_COUNT = 256;
// A larger box is assumed to contain a free cell.
constexpr double MAX_INSPECTED_SIDE_CELLS = 16;

static Interval widen_if_degenerate(Interval interval) {
    const double length = interval_length(interval);
    const double middle = interval_middle(interval);
    return length >= 0 && length < 2 * MIN_HALF_WIDTH
               ? (Interval){middle - MIN_HALF_WIDTH, middle + MIN_HALF_WIDTH}
               : interval;
}

// A grid always clips. The extent of landmarks only replaces limits that were not given.
static Interval clip_axis(Interval given, double centre, double radius, Interval map_extent,
                          bool has_grid) {
    const Interval requested =
        interval_overlap(given, (Interval){centre - radius, centre + radius});
    const Interval limits = {has_grid || isinf(requested.low) ? map_extent.low : requested.low,
                             has_grid || isinf(requested.high) ? map_extent.high : requested.high};
    return widen_if_degenerate(interval_overlap(requested, limits));
}

// Returns the log density at the local point `position`, relative to that on a free cell.
static inline double get_cell_log_ratio(const GridLayer *layer, Point position) {
    if (distance_field_get_cell(&layer->distance_field, position) == RELOCD_CELL_FREE)
        return 0;
    return pyramid_is_reachable(&layer->pyramid, position) ? NON_FREE_LOG_DENSITY_RATIO : -INFINITY;
}

static inline double get_log_ratio(const Prior *prior, Pose pose) {
    if (!prior->is_whole_map && !region_contains(&prior->region, pose))
        return -INFINITY;
    if (!prior->grid_layer)
        return 0;
    const Pose local = distance_field_to_local(&prior->grid_layer->distance_field, pose);
    return get_cell_log_ratio(prior->grid_layer, (Point){local.x, local.y});
}

bool prior_is_free(const Prior *prior, Pose pose) {
    return get_log_ratio(prior, pose) == 0;
}

// For a region in which sampling found nothing.
static bool contains_free_cell_centre(const Prior *prior) {
    if (!prior->grid_layer)
        return false;
    const DistanceField *field = &prior->grid_layer->distance_field;
    const Pose centre = distance_field_to_local(field, prior->root.centre);
    const Point half = {prior->root.half.x * field->cells_per_metre,
                        prior->root.half.y * field->cells_per_metre};
    for (int y = (int)max_double(centre.y - half.y, 0);
         y <= min_double(centre.y + half.y, field->height); y++) {
        for (int x = (int)max_double(centre.x - half.x, 0);
             x <= min_double(centre.x + half.x, field->width); x++) {
            if (distance_field_get_cell(field, (Point){x, y}) != RELOCD_CELL_FREE)
                continue;
            Pose pose = distance_field_to_map(field, (Pose){x, y, 0});
            pose.theta = prior->root.centre.theta;
            if (region_contains(&prior->region, pose))
                return true;
        }
    }
    return false;
}

static double compute_free_area(const Prior *prior) {
    const GridLayer *layer = prior->grid_layer;
    if (layer && prior->is_whole_map)
        return (double)layer->cell_counts[RELOCD_CELL_FREE] * square(layer->grid.resolution);
    const Region *region = &prior->region;
    const Point size = {interval_length(region->x), interval_length(region->y)};
    if (!layer && isinf(region->radius))
        return size.x * size.y;

    size_t free_count = 0;
    for (int row = 0; row < AREA_SAMPLES_PER_SIDE; row++)
        for (int column = 0; column < AREA_SAMPLES_PER_SIDE; column++)
            free_count += prior_is_free(
                prior, (Pose){region->x.low + size.x * (column + 0.5) / AREA_SAMPLES_PER_SIDE,
                              region->y.low + size.y * (row + 0.5) / AREA_SAMPLES_PER_SIDE,
                              interval_middle(region->theta)});
    if (free_count == 0 && !contains_free_cell_centre(prior))
        return 0;
    return size.x * size.y * max_double((double)free_count, 1) / square(AREA_SAMPLES_PER_SIDE);
}

// Returns the half sides of the bounding box of a box that is rotated by the angle of `axis`.
static Point get_rotated_half_sides(Point half, Point axis) {
    return (Point){fabs(axis.x) * half.x + fabs(axis.y) * half.y,
                   fabs(axis.y) * half.x + fabs(axis.x) * half.y};
}

static Box make_root(const Region *region, Point axis) {
    const Point half = get_rotated_half_sides(
        (Point){interval_length(region->x) / 2, interval_length(region->y) / 2}, axis);
    return (Box){.centre = {interval_middle(region->x), interval_middle(region->y),
                            angle_wrap(interval_middle(region->theta))},
                 .half = {half.x, half.y, interval_length(region->theta) / 2}};
}

static bool is_component_active(const PriorComponents *components, size_t index) {
    const size_t map_index = components->items[index].map_index;
    return map_index == RELOCD_ANY_MAP || map_index == components->map_index;
}

// Returns the mean of exp(-d^2 / 2) over the free poses. It samples from the smaller of the
// Gaussian and the root, so that most samples count.
static double compute_mean_kernel(const Prior *prior, const Gaussian *gaussian) {
    const double kernel_volume = exp(-gaussian_log_peak(gaussian));
    const bool is_narrow = kernel_volume < box_volume(&prior->root);
    Random random = random_seeded(0);
    double kernel_sum = 0;
    double free_count = 0;
    for (int i = 0; i < COMPONENT_SAMPLE_COUNT; i++) {
        const Pose step = gaussian_step(gaussian, draw_standard_normals(&random));
        const Pose mean = gaussian->mean;
        const Pose pose = is_narrow
                              ? (Pose){mean.x + step.x, mean.y + step.y, mean.theta + step.theta}
                              : box_draw(&prior->root, prior->axis, &random);
        if (!prior_is_free(prior, pose) || (is_narrow && fabs(step.theta) > PI))
            continue;
        free_count++;
        kernel_sum += exp(-square(gaussian_distance(gaussian, pose)) / 2);
    }
    return is_narrow ? kernel_volume * free_count / COMPONENT_SAMPLE_COUNT / prior->volume
                     : kernel_sum / max_double(free_count, 1);
}

// Returns the log of the components' factor: an upper bound within `half` of `centre`, along the
// map's axes, and the exact value if `half` is nullptr.
static double compute_log_gain(const PriorComponents *components, Pose centre, const Pose *half) {
    LogSum sum = {.log_scale = 0, .scaled = 1};
    for (size_t i = 0; i < components->count; i++) {
        if (!is_component_active(components, i))
            continue;
        const PriorComponent *component = &components->items[i];
        const double distance = half ? gaussian_min_distance(&component->gaussian, centre, *half)
                                     : gaussian_distance(&component->gaussian, centre);
        log_sum_add(&sum, component->log_gain - square(distance) / 2);
    }
    return log_sum_total(sum);
}

static void normalize_density(Prior *prior) {
    const PriorComponents *components = &prior->components;
    double log_max_gain = 0;
    for (size_t i = 0; i < components->count; i++) {
        if (!is_component_active(components, i))
            continue;
        const PriorComponent *component = &components->items[i];
        log_max_gain = log_add(log_max_gain, component->log_gain);
        prior->log_normalizer =
            log_add(prior->log_normalizer,
                    component->log_gain + log(compute_mean_kernel(prior, &component->gaussian)));
    }
    prior->log_uniform = -log(prior->volume) - prior->log_normalizer;
    prior->log_peak = prior->log_uniform + log_max_gain;
}

Status prior_init(Prior *prior, const Map *map, const Region *region, double max_range,
                  PriorComponents components) {
    const bool has_grid = map->grid_layer != nullptr;
    const double radius = max_double(region->radius, MIN_HALF_WIDTH);
    const double margin = has_grid ? 0 : max_range;
    *prior = (Prior){
        .grid_layer = map->grid_layer,
        .region = {.x = clip_axis(region->x, region->centre.x, radius,
                                  interval_expand(map->bounds.x, margin), has_grid),
                   .y = clip_axis(region->y, region->centre.y, radius,
                                  interval_expand(map->bounds.y, margin), has_grid),
                   .theta = widen_if_degenerate(region->theta),
                   .centre = region->centre,
                   .radius = radius},
        .axis = has_grid ? map->grid_layer->distance_field.axis : (Point){1, 0},
        .components = components,
    };
    const Region *clipped = &prior->region;
    if (!(interval_length(clipped->x) > 0 && interval_length(clipped->y) > 0))
        return RELOCD_IMPOSSIBLE;
    prior->is_whole_map = has_grid && isinf(radius) && interval_length(clipped->theta) >= TAU &&
                          interval_length(clipped->x) >= interval_length(map->bounds.x) &&
                          interval_length(clipped->y) >= interval_length(map->bounds.y);
    prior->root = make_root(clipped, prior->axis);
    prior->volume = compute_free_area(prior) * interval_length(clipped->theta);
    if (prior->volume == 0)
        return RELOCD_IMPOSSIBLE;
    normalize_density(prior);
    return RELOCD_OK;
}

void prior_scale(Prior *prior, double log_factor) {
    prior->log_uniform += log_factor;
    prior->log_peak += log_factor;
}

static inline double evaluate_pose(const Prior *prior, Pose pose) {
    const double log_density = prior->log_uniform + get_log_ratio(prior, pose);
    return prior->components.count == 0 || log_density == -INFINITY
               ? log_density
               : log_density + compute_log_gain(&prior->components, pose, nullptr);
}

double prior_evaluate(const Prior *prior, Pose pose) {
    return evaluate_pose(prior, pose);
}

void prior_add_log_densities(const Prior *prior, const Pose *poses, size_t count,
                             double *log_densities) {
    const Prior copy = *prior; // cannot alias `log_densities`
    for (size_t i = 0; i < count; i++)
        log_densities[i] += evaluate_pose(&copy, poses[i]);
}

static bool intersects_region(const Region *region, Pose centre, Pose half) {
    const double gap_x = max_double(fabs(centre.x - region->centre.x) - half.x, 0);
    const double gap_y = max_double(fabs(centre.y - region->centre.y) - half.y, 0);
    return centre.x + half.x > region->x.low && centre.x - half.x < region->x.high &&
           centre.y + half.y > region->y.low && centre.y - half.y < region->y.high &&
           square(gap_x) + square(gap_y) <= square(region->radius) &&
           fabs(angle_wrap(centre.theta - interval_middle(region->theta))) <
               interval_length(region->theta) / 2 + half.theta;
}

// Returns an upper bound on get_cell_log_ratio in `box`.
static double bound_cell_log_ratio(const GridLayer *layer, const Box *box) {
    const DistanceField *field = &layer->distance_field;
    const Pose local = distance_field_to_local(field, box->centre);
    // A box that only touches a cell along its edge does not contain it.
    const Point half = {box->half.x * field->cells_per_metre * (1 - 1e-6),
                        box->half.y * field->cells_per_metre * (1 - 1e-6)};
    if (2 * max_double(half.x, half.y) > MAX_INSPECTED_SIDE_CELLS)
        return 0;
    double bound = get_cell_log_ratio(layer, (Point){local.x, local.y});
    if (bound == 0)
        return 0;
    const Point first = {round(local.x - half.x), round(local.y - half.y)};
    for (int row = 0; bound < 0 && first.y + row - 0.5 < local.y + half.y; row++)
        for (int column = 0; first.x + column - 0.5 < local.x + half.x; column++)
            bound = max_double(bound,
                               get_cell_log_ratio(layer, (Point){first.x + column, first.y + row}));
    return bound;
}

double prior_get_upper_bound(const Prior *prior, const Box *box) {
    const Point half_sides = get_rotated_half_sides((Point){box->half.x, box->half.y}, prior->axis);
    const Pose half = {half_sides.x, half_sides.y, box->half.theta};
    if (!prior->is_whole_map && !intersects_region(&prior->region, box->centre, half))
        return -INFINITY;
    const double bound =
        prior->log_uniform + (prior->grid_layer ? bound_cell_log_ratio(prior->grid_layer, box) : 0);
    return prior->components.count == 0 || bound == -INFINITY
               ? bound
               : bound + compute_log_gain(&prior->components, box->centre, &half);
}

void prior_bound(const Prior *prior, Box *boxes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        boxes[i].log_upper_bound += prior_get_upper_bound(prior, &boxes[i]);
        boxes[i].log_density += evaluate_pose(prior, boxes[i].centre);
    }
}

void prior_bound_in_root(const Prior *prior, Box *boxes, size_t count) {
    if (prior->grid_layer || prior->components.count > 0 || isfinite(prior->region.radius)) {
        prior_bound(prior, boxes, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        boxes[i].log_upper_bound += prior->log_uniform;
        boxes[i].log_density += prior->log_uniform;
    }
}

static void clip_side(double *centre, double *half, Interval limits) {
    const Interval overlap = interval_overlap((Interval){*centre - *half, *centre + *half}, limits);
    if (interval_length(overlap) > 0 && interval_length(overlap) < 2 * *half * (1 - 1e-6)) {
        *centre = interval_middle(overlap);
        *half = interval_length(overlap) / 2;
    }
}

void prior_clip_box(const Prior *prior, Box *box) {
    if (prior->is_whole_map)
        return;
    const Region *region = &prior->region;
    if (prior->axis.y == 0) {
        clip_side(&box->centre.x, &box->half.x, region->x);
        clip_side(&box->centre.y, &box->half.y, region->y);
    }
    // A box that could overlap both ends of the arc is not clipped.
    if (interval_length(region->theta) + 2 * box->half.theta < TAU) {
        const double middle = interval_middle(region->theta);
        double theta = middle + angle_wrap(box->centre.theta - middle);
        clip_side(&theta, &box->half.theta, region->theta);
        box->centre.theta = angle_wrap(theta);
    }
}
