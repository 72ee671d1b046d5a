#include "core/estimate/scan_matching.h"

#include "core/estimate/gauss_newton.h"
#include "core/model/robust_loss.h"

#include <string.h>

constexpr size_t MAX_POINTS_PER_PERCEPTION = MAX_SURFACE_POINTS / 3;
constexpr size_t MAX_SOURCE_POINTS = 48;
constexpr double MIN_SPACING_METRES = 0.1;
// Neighbours up to this far apart, whose middle point is this close to their chord, are a line.
constexpr double MAX_NEIGHBOUR_DISTANCE_METRES = 1;
constexpr double MAX_CHORD_DEVIATION_METRES = 0.04;
// The residual's standard deviation in each pass. The first widens the basin of convergence.
static const double PASS_SIGMAS_METRES[] = {0.25, 0.08};
// Along a line, a point matches within this distance of its nearest neighbour.
constexpr double MAX_TANGENTIAL_DISTANCE_METRES = 0.6;
constexpr double MISS_COST_NATS = 1;
// Starting headings, in standard deviations of the prior.
static const double HEADING_OFFSETS[] = {0, -1.5, 1.5};

static Point subtract_points(Point a, Point b) {
    return (Point){a.x - b.x, a.y - b.y};
}

static double get_squared_length(Point vector) {
    return square(vector.x) + square(vector.y);
}

static Point get_point(const SurfacePoints *points, size_t index) {
    return (Point){points->x[index], points->y[index]};
}

static Point estimate_normal(Point before, Point point, Point after) {
    const Point chord = subtract_points(after, before);
    const double length = sqrt(get_squared_length(chord));
    if (length == 0 || length > 2 * MAX_NEIGHBOUR_DISTANCE_METRES)
        return (Point){};
    const Point normal = {-chord.y / length, chord.x / length};
    const Point offset = subtract_points(point, before);
    return fabs(offset.x * normal.x + offset.y * normal.y) <= MAX_CHORD_DEVIATION_METRES
               ? normal
               : (Point){};
}

// Returns false if more points than MAX_POINTS_PER_PERCEPTION are `spacing` apart.
static bool thin_endpoints(const Rays *rays, double spacing, SurfacePoints *points) {
    points->count = 0;
    for (const Ray *ray = rays->items; ray < rays->items + rays->count; ray++) {
        if (points->count > 0 &&
            get_squared_length(subtract_points(ray->end, get_point(points, points->count - 1))) <
                square(spacing))
            continue;
        if (points->count == MAX_POINTS_PER_PERCEPTION)
            return false;
        points->x[points->count] = (float)ray->end.x;
        points->y[points->count++] = (float)ray->end.y;
    }
    return true;
}

void extract_surface_points(const Rays *rays, SurfacePoints *points) {
    double spacing = MIN_SPACING_METRES;
    while (!thin_endpoints(rays, spacing, points))
        spacing *= 1.5;
    for (size_t i = 0; i < points->count; i++) {
        points->normals[i] = (Point){};
        // The end of a line takes the normal of its neighbour, so that it does not pull along it.
        const size_t middles[] = {i, i - 1, i + 1};
        for (size_t k = 0; k < 3 && get_squared_length(points->normals[i]) == 0; k++)
            if (middles[k] > 0 && middles[k] < points->count - 1)
                points->normals[i] = estimate_normal(get_point(points, middles[k] - 1),
                                                     get_point(points, middles[k]),
                                                     get_point(points, middles[k] + 1));
    }
}

void surface_points_add(SurfacePoints *reference, const SurfacePoints *points, Pose pose) {
    const size_t kept_count = min_size(reference->count, MAX_SURFACE_POINTS - points->count);
    const size_t first = reference->count - kept_count;
    memmove(reference->x, reference->x + first, kept_count * sizeof *reference->x);
    memmove(reference->y, reference->y + first, kept_count * sizeof *reference->y);
    memmove(reference->normals, reference->normals + first, kept_count * sizeof(Point));
    const Point heading = compute_direction(pose.theta);
    for (size_t i = 0; i < points->count; i++) {
        const Point offset = rotate_point(get_point(points, i), heading);
        reference->x[kept_count + i] = (float)(pose.x + offset.x);
        reference->y[kept_count + i] = (float)(pose.y + offset.y);
        reference->normals[kept_count + i] = rotate_point(points->normals[i], heading);
    }
    reference->count = kept_count + points->count;
}

static size_t find_nearest(const SurfacePoints *points, Point query) {
    size_t nearest = 0;
    float min_squared_distance = INFINITY;
    for (size_t i = 0; i < points->count; i++) {
        const float dx = points->x[i] - (float)query.x;
        const float dy = points->y[i] - (float)query.y;
        if (dx * dx + dy * dy < min_squared_distance) {
            min_squared_distance = dx * dx + dy * dy;
            nearest = i;
        }
    }
    return nearest;
}

typedef struct {
    const SurfacePoints *source, *reference;
    double sigma;
} Matching;

static void add_residual(NormalEquations *sum, double weight, Point error, Point axis,
                         Point offset) {
    normal_equations_add(sum, weight, error.x * axis.x + error.y * axis.y,
                         (Pose){axis.x, axis.y, axis.y * offset.x - axis.x * offset.y});
}

static NormalEquations linearize_matching(const void *user_data, Pose pose) {
    const Matching *matching = user_data;
    const SurfacePoints *source = matching->source;
    const size_t count = min_size(source->count, MAX_SOURCE_POINTS);
    const Point heading = compute_direction(pose.theta);
    const double precision = 1 / square(matching->sigma);
    NormalEquations sum = {};
    for (size_t i = 0; i < count; i++) {
        const Point offset = rotate_point(
            get_point(source, get_evenly_spaced_index(i, count, source->count)), heading);
        const Point point = {pose.x + offset.x, pose.y + offset.y};
        const size_t nearest = find_nearest(matching->reference, point);
        const Point error = subtract_points(point, get_point(matching->reference, nearest));
        const Point normal = matching->reference->normals[nearest];
        const bool is_on_line = get_squared_length(normal) > 0;
        if (is_on_line && get_squared_length(error) > square(MAX_TANGENTIAL_DISTANCE_METRES)) {
            sum.cost += MISS_COST_NATS;
            continue;
        }
        const double squared_residual = is_on_line ? square(error.x * normal.x + error.y * normal.y)
                                                   : get_squared_length(error);
        const SmoothLoss loss =
            robust_loss_smooth(precision * squared_residual / 2, MISS_COST_NATS);
        sum.cost += loss.cost;
        add_residual(&sum, precision * loss.weight, error, is_on_line ? normal : (Point){1, 0},
                     offset);
        if (!is_on_line)
            add_residual(&sum, precision * loss.weight, error, (Point){0, 1}, offset);
    }
    return sum;
}

Gaussian match_surface_points(const SurfacePoints *source, const SurfacePoints *reference,
                              const Gaussian *prior) {
    Gaussian best = *prior;
    if (source->count == 0 || reference->count == 0)
        return best;
    const double *heading_row = prior->root[2];
    const double heading_sigma =
        sqrt(square(heading_row[0]) + square(heading_row[1]) + square(heading_row[2]));
    double best_cost = INFINITY;
    for (size_t start = 0; start < sizeof HEADING_OFFSETS / sizeof *HEADING_OFFSETS; start++) {
        Gaussian posterior = *prior;
        posterior.mean.theta += HEADING_OFFSETS[start] * heading_sigma;
        Matching matching = {source, reference, 0};
        for (size_t pass = 0; pass < sizeof PASS_SIGMAS_METRES / sizeof(double); pass++) {
            matching.sigma = PASS_SIGMAS_METRES[pass];
            posterior = minimize_cost(linearize_matching, &matching, prior, posterior.mean);
        }
        const double cost = linearize_matching(&matching, posterior.mean).cost +
                            square(gaussian_distance(prior, posterior.mean)) / 2;
        if (cost < best_cost) {
            best_cost = cost;
            best = posterior;
        }
    }
    return best;
}
