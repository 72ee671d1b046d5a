#include "core/model/endpoint_chain.h"

#include "core/model/free_space.h"
#include "core/model/scan_preprocessing.h"

#include <stdlib.h>

constexpr double MIN_SPACING_METRES = 0.09;
// An endpoint represents half the distance to each neighbour, up to this much of it.
constexpr double MAX_NEIGHBOUR_DISTANCE_METRES = 0.8;
// Objects get fewer endpoints than a wall of their size, as they are less likely to be mapped.
constexpr double FOREGROUND_DENSITY = 0.7;
constexpr double IRREGULAR_DENSITY = 0.2;

// A scan with fewer segments shows little that could hide a mapped wall, and two walls of a plain
// room match in almost any building. Its off-map fractions shrink in proportion, down to a limit.
constexpr double TYPICAL_SEGMENT_COUNT = 6;
constexpr double MIN_SEGMENT_FACTOR = 0.6;
// A map's errors are correlated over a whole scan, which limits the evidence in one.
constexpr double MAX_TOTAL_WEIGHT_NATS = 64;
// The more surface a scan has beyond that limit, the smaller the fraction that matches somewhere by
// chance. So the off-map fractions are higher by up to this.
constexpr double LARGE_SCAN_EXTRA_FRACTION = 0.3;
// Poorer matches than this abound on any map, and a search for them would take seconds.
constexpr double MAX_POOR_FIT_FRACTION = 0.56;
// More clutter also makes the true pose fit worse, so it lowers the off-map costs no further.
constexpr double MAX_NEAR_WALL_FRACTION = 0.3;

static double get_sampling_density(const Ray *ray) {
    if (ray->range < ROBOT_RADIUS_METRES)
        return 0;
    if (ray->is_irregular)
        return IRREGULAR_DENSITY;
    return ray->is_foreground ? FOREGROUND_DENSITY : 1;
}

Status select_scan_endpoints(const Context *context, const Rays *rays, size_t max_count,
                             Rays *endpoints) {
    return rays_select_farthest(context, rays, max_count, MIN_SPACING_METRES, get_sampling_density,
                                endpoints);
}

static double get_distance(const Ray *a, const Ray *b) {
    return sqrt(square(a->end.x - b->end.x) + square(a->end.y - b->end.y));
}

static int compare_indices(const void *left, const void *right) {
    const size_t a = ((const Ray *)left)->index;
    const size_t b = ((const Ray *)right)->index;
    return (a > b) - (a < b);
}

void order_endpoints(Rays *endpoints) {
    Ray *items = endpoints->items;
    qsort(items, endpoints->count, sizeof *items, compare_indices);
    if (items[0].scan_index == items[endpoints->count - 1].scan_index)
        return;
    // Several scans sample one surface alternately, so follow nearest neighbours.
    for (size_t i = 1; i < endpoints->count; i++) {
        size_t nearest = i;
        double min_distance = INFINITY;
        for (size_t k = i; k < endpoints->count; k++) {
            const double distance = get_distance(&items[i - 1], &items[k]);
            nearest = distance < min_distance ? k : nearest;
            min_distance = min_double(distance, min_distance);
        }
        const Ray ray = items[nearest];
        items[nearest] = items[i];
        items[i] = ray;
    }
}

static double compute_endpoint_weight(const ScanModel *model, const Rays *endpoints, size_t index) {
    const size_t count = endpoints->count;
    const Ray *ray = &endpoints->items[index];
    const Ray *neighbours[] = {&endpoints->items[(index + count - 1) % count],
                               &endpoints->items[(index + 1) % count]};
    double length = 0;
    for (size_t k = 0; k < 2; k++)
        length += clamp(get_distance(ray, neighbours[k]), MIN_SPACING_METRES,
                        MAX_NEIGHBOUR_DISTANCE_METRES) /
                  2;
    return model->surface_weight * length + model->endpoint_weight;
}

double weigh_endpoints(const ScanModel *model, Rays *endpoints) {
    double sum = 0;
    for (size_t i = 0; i < endpoints->count; i++) {
        endpoints->items[i].weight = compute_endpoint_weight(model, endpoints, i);
        sum += endpoints->items[i].weight;
    }
    const double scale = min_double(MAX_TOTAL_WEIGHT_NATS / sum, 1);
    for (size_t i = 0; i < endpoints->count; i++)
        endpoints->items[i].weight *= scale;
    return scale;
}

// Returns the largest count of any one scan, as several scans may show the same segments.
static size_t count_segments(const Rays *rays) {
    size_t max_count = 0;
    size_t count = 0;
    for (size_t i = 0; i < rays->count; i++) {
        if (i > 0 && rays->items[i].scan_index != rays->items[i - 1].scan_index)
            count = 0;
        count += rays->items[i].starts_segment;
        max_count = count > max_count ? count : max_count;
    }
    return max_count;
}

OffMapCosts compute_off_map_costs(const ScanModel *model, const Rays *rays, const Rays *endpoints,
                                  double weight_scale, double near_wall_fraction) {
    double total_weight = 0;
    double missed_weight = 0;
    for (size_t i = 0; i < endpoints->count; i++) {
        const double weight = endpoints->items[i].weight;
        total_weight += weight;
        missed_weight +=
            weight * (ray_is_on_object(&endpoints->items[i]) ? model->off_map_object_fraction
                                                             : model->off_map_surface_fraction);
    }
    // On a cluttered map, many endpoints are hits at any pose.
    const double poor_fit =
        missed_weight * square(1 - min_double(near_wall_fraction, MAX_NEAR_WALL_FRACTION)) +
        LARGE_SCAN_EXTRA_FRACTION * total_weight * (1 - weight_scale);
    return (OffMapCosts){
        model->off_map_cost +
            min_double(poor_fit, MAX_POOR_FIT_FRACTION * total_weight) *
                clamp((double)count_segments(rays) / TYPICAL_SEGMENT_COUNT, MIN_SEGMENT_FACTOR, 1),
        total_weight + model->onset_cost};
}
