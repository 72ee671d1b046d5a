#include "core/model/scan_preprocessing.h"

#include "core/base/array.h"
#include "core/base/vector_math.h"
#include "core/model/scan_geometry.h"
#include "core/model/segmentation.h"

#include <string.h>

static Ray make_polar_ray(Point origin, double angle, double range) {
    const Point direction = compute_direction(angle);
    return (Ray){.origin = origin,
                 .direction = direction,
                 .end = {origin.x + range * direction.x, origin.y + range * direction.y},
                 .range = range};
}

static Ray make_point_ray(Point end) {
    const double range = hypot(end.x, end.y);
    const Point direction = range > 0 ? (Point){end.x / range, end.y / range} : (Point){1, 0};
    return (Ray){.direction = direction, .end = end, .range = range};
}

// Returns the pose of the scanner `seconds` after the first beam. At constant velocity the robot
// follows an arc, whose chord points along the mean heading.
static Pose get_scanner_pose(const Scan *scan, double seconds) {
    const double half_turn = scan->velocity.theta * seconds / 2;
    const double chord_seconds = half_turn == 0 ? seconds : seconds * sin(half_turn) / half_turn;
    const Point chord =
        rotate_point((Point){scan->velocity.x * chord_seconds, scan->velocity.y * chord_seconds},
                     compute_direction(half_turn));
    return pose_compose(pose_compose(scan->frame, (Pose){chord.x, chord.y, 2 * half_turn}),
                        scan->mount);
}

static void add_scans(const Perception *perception, Rays *rays) {
    size_t index = 0;
    for (size_t s = 0; s < perception->scan_count; s++) {
        const Scan *scan = &perception->scans[s];
        const size_t first_ray = rays->count;
        const bool is_skewed = scan->time_increment != 0 && squared_norm(scan->velocity) > 0;
        Pose scanner = pose_compose(scan->frame, scan->mount);
        for (size_t i = 0; i < scan->range_count; i++, index++) {
            if (isnan(scan->ranges[i]))
                continue;
            if (is_skewed)
                scanner = get_scanner_pose(scan, (double)i * scan->time_increment);
            Ray *ray = &rays->items[rays->count++];
            *ray =
                make_polar_ray((Point){scanner.x, scanner.y},
                               scanner.theta + scan->angle_min + (double)i * scan->angle_increment,
                               scan->ranges[i]);
            ray->extra_sigma = scan->frame_sigma;
            ray->index = index;
            ray->scan_index = s;
        }
        label_segments(rays->items + first_ray, rays->count - first_ray,
                       fabs(scan->angle_increment));
    }
}

Status rays_from_perception(const Context *context, const Perception *perception, Rays *rays) {
    const size_t measurement_count = relocd_count_measurements(perception);
    *rays = (Rays){.items = context_allocate(context, measurement_count, sizeof *rays->items)};
    if (!rays->items)
        return RELOCD_OUT_OF_MEMORY;
    add_scans(perception, rays);
    const size_t point_count = perception->point_count;
    const size_t feature_count = point_count + perception->observation_count;
    for (size_t i = 0; i < feature_count; i++) {
        Ray *ray = &rays->items[rays->count++];
        *ray = i < point_count ? make_point_ray(perception->points[i])
                               : make_polar_ray((Point){0, 0},
                                                perception->observations[i - point_count].bearing,
                                                perception->observations[i - point_count].range);
        ray->extra_sigma =
            i < point_count ? 0 : perception->observations[i - point_count].position_sigma;
        ray->index = measurement_count - feature_count + i;
    }
    return rays->count > 0 ? RELOCD_OK : RELOCD_IMPOSSIBLE;
}

static bool is_repeated(const Observation *observations, size_t index) {
    const Observation *last = &observations[index];
    for (const Observation *other = observations; other < last; other++)
        if (other->range == last->range && other->bearing == last->bearing &&
            (other->id && last->id ? strcmp(other->id, last->id) == 0 : other->id == last->id))
            return true;
    return false;
}

Status rays_from_distinct_measurements(const Context *context, const Perception *perception,
                                       Rays *rays) {
    const Status status = rays_from_perception(context, perception, rays);
    if (status != RELOCD_OK)
        return status;
    const size_t first = rays->count - perception->observation_count;
    rays->count = first;
    for (size_t i = 0; i < perception->observation_count; i++)
        if (!is_repeated(perception->observations, i))
            rays->items[rays->count++] = rays->items[first + i];
    return RELOCD_OK;
}

Status rays_select_farthest(const Context *context, const Rays *rays, size_t max_count,
                            double min_spacing, double (*get_density)(const Ray *),
                            Rays *selected) {
    const size_t count = rays->count;
    float *columns = context_allocate(context, 4 * count, sizeof *columns);
    *selected = (Rays){.items = context_allocate(context, min_size(max_count, count), sizeof(Ray))};
    if (!columns || !selected->items) {
        memory_free(columns);
        return RELOCD_OUT_OF_MEMORY;
    }
    const FarthestPoints points = {columns, columns + count, columns + 2 * count,
                                   columns + 3 * count, count};
    size_t next = 0; // the nearest ray, relative to its density
    double min_range = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const Ray *ray = &rays->items[i];
        const double density = get_density ? get_density(ray) : 1;
        points.x[i] = (float)ray->end.x;
        points.y[i] = (float)ray->end.y;
        points.squared_distance[i] = INFINITY;
        points.weight[i] = (float)square(density);
        if (ray->range < min_range * density) {
            min_range = ray->range / density;
            next = i;
        }
    }
    for (size_t i = 0; isinf(min_range) && i < count; i++)
        points.weight[i] = 1;
    while (selected->count < min_size(max_count, count) &&
           points.squared_distance[next] > square(min_spacing)) {
        selected->items[selected->count++] = rays->items[next];
        next = KERNEL_CALL(context->isa, select_farthest_point, &points, next);
    }
    memory_free(columns);
    return RELOCD_OK;
}
