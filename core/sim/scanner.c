#include "core/sim/scanner.h"

// Noise may not push a range to zero or below, which would mean no return.
constexpr double RANGE_MIN = 1e-3;

ScannerConfig relocd_get_default_scanner_config(void) {
    return (ScannerConfig){.beam_count = 360,
                           .field_of_view = TAU,
                           .range_max = 30,
                           .sigma_range = 0.01,
                           .sigma_bearing = 0.005};
}

// A ray's progress along one axis of the grid. Distances are along the ray, in cells.
typedef struct {
    int cell, step;
    double next;   // to the next cell
    double stride; // between cells
} AxisTraversal;

// Narrows `span` to the part of the ray that lies within the grid on this axis.
static void clip_to_axis(Interval *span, double start, double direction, int cells) {
    if (direction == 0) {
        if (start < 0 || start >= cells)
            span->high = -1;
        return;
    }
    const double a = -start / direction;
    const double b = (cells - start) / direction;
    span->low = max_double(span->low, min_double(a, b));
    span->high = min_double(span->high, max_double(a, b));
}

static AxisTraversal start_traversal(double start, double direction, double entry, int cells) {
    const int cell = (int)clamp(floor(start + entry * direction), 0, cells - 1);
    if (direction == 0)
        return (AxisTraversal){.cell = cell, .next = INFINITY};
    return (AxisTraversal){.cell = cell,
                           .step = direction > 0 ? 1 : -1,
                           .next = (cell + (direction > 0) - start) / direction,
                           .stride = fabs(1 / direction)};
}

double sim_cast(const Grid *grid, Pose ray, double range_max) {
    const Pose local = pose_between(grid->origin, ray);
    const Point start = {local.x / grid->resolution, local.y / grid->resolution};
    const Point direction = {cos(local.theta), sin(local.theta)};
    Interval span = {0, range_max / grid->resolution};
    clip_to_axis(&span, start.x, direction.x, grid->width);
    clip_to_axis(&span, start.y, direction.y, grid->height);
    if (span.low >= span.high)
        return NAN;

    AxisTraversal x = start_traversal(start.x, direction.x, span.low, grid->width);
    AxisTraversal y = start_traversal(start.y, direction.y, span.low, grid->height);
    double distance = span.low;
    while (distance < span.high && x.cell >= 0 && x.cell < grid->width && y.cell >= 0 &&
           y.cell < grid->height) {
        if (grid->cells[(size_t)y.cell * (size_t)grid->width + (size_t)x.cell] ==
            RELOCD_CELL_OCCUPIED)
            return distance * grid->resolution;
        AxisTraversal *nearer = x.next < y.next ? &x : &y;
        distance = nearer->next;
        nearer->cell += nearer->step;
        nearer->next += nearer->stride;
    }
    return NAN;
}

static double add_noise(double range, const ScannerConfig *config, Random *random) {
    return max_double(range + config->sigma_range * random_normal(random), RANGE_MIN);
}

Scan sim_scan(const Grid *grid, Pose pose, const ScannerConfig *config, Random *random,
              double *ranges) {
    const double increment = config->field_of_view / (double)config->beam_count;
    const Scan scan = {.mount = config->mount,
                       .angle_min = (increment - config->field_of_view) / 2,
                       .angle_increment = increment,
                       .ranges = ranges,
                       .range_count = config->beam_count};
    const Pose likelihood = pose_compose(pose, config->mount);
    for (size_t i = 0; i < config->beam_count; i++) {
        const double heading = likelihood.theta + scan.angle_min + (double)i * increment;
        const double range =
            sim_cast(grid, (Pose){likelihood.x, likelihood.y, heading}, config->range_max);
        ranges[i] = isnan(range) ? range : add_noise(range, config, random);
    }
    return scan;
}

size_t sim_observations(const Landmark *landmarks, size_t count, Pose pose,
                        const ScannerConfig *config, Random *random, Observation *observations) {
    size_t visible_count = 0;
    for (size_t i = 0; i < count; i++) {
        const Pose at =
            pose_between(pose, (Pose){landmarks[i].position.x, landmarks[i].position.y, 0});
        const Pose view = pose_between(config->mount, at);
        if (hypot(view.x, view.y) > config->range_max ||
            fabs(atan2(view.y, view.x)) > config->field_of_view / 2)
            continue;
        const double range = add_noise(hypot(at.x, at.y), config, random);
        const double bearing = atan2(at.y, at.x) + config->sigma_bearing * random_normal(random);
        observations[visible_count++] =
            (Observation){.range = range, .bearing = angle_wrap(bearing), .id = landmarks[i].id};
    }
    return visible_count;
}
