#include "core/filter/patches.h"

#include "core/base/vector_math.h"
#include "core/model/free_space.h"
#include "core/model/scan_preprocessing.h"

#include <stdlib.h>
#include <string.h>

// A patch covers its cell and the eight around it, so patches along a wall are two cells apart.
constexpr int CELL_UNITS = 25;
// Observations of one landmark lie within this distance, plus a fraction of their range.
constexpr double SAME_LANDMARK_METRES = 0.5;
constexpr double SAME_LANDMARK_RANGE_FRACTION = 0.1;
// Keeps coordinates and the odometer within 32 bits.
constexpr double MAX_ODOMETER_METRES = 1e7;

// A bitmap of cells that wraps around, every 64 m.
constexpr uint32_t COVERAGE_SIDE = 256;
typedef struct {
    uint8_t rows[COVERAGE_SIDE][COVERAGE_SIDE / 8];
} Coverage;

static uint32_t get_cell(int32_t coordinate) {
    return (uint32_t)(((int64_t)coordinate - INT32_MIN) / CELL_UNITS);
}

static void coverage_add(Coverage *coverage, const Patch *patch) {
    const uint32_t x = get_cell(patch->x) % COVERAGE_SIDE;
    coverage->rows[get_cell(patch->y) % COVERAGE_SIDE][x / 8] |= (uint8_t)(1U << x % 8);
}

static bool coverage_contains(const Coverage *coverage, const Patch *patch) {
    const uint32_t x = (get_cell(patch->x) - 1) % COVERAGE_SIDE;
    const uint32_t y = get_cell(patch->y) - 1;
    unsigned bits = 0;
    for (uint32_t k = 0; k < 3; k++) {
        const uint8_t *row = coverage->rows[(y + k) % COVERAGE_SIDE];
        bits |= row[x / 8] | (unsigned)row[(x / 8 + 1) % (COVERAGE_SIDE / 8)] << 8U;
    }
    return (bits >> x % 8 & 7U) != 0;
}

static bool is_observation(const Patch *patch) {
    return patch->type >= RELOCD_PATCH_OBSERVATION;
}

static int32_t convert_to_units(double metres) {
    return (int32_t)round_nearest(metres * PATCH_UNITS_PER_METRE);
}

void window_clear(Window *window) {
    window->pose = (Pose){};
    window->odometer = 0;
    window->patch_count = 0;
}

void window_move(Window *window, Pose motion) {
    window->pose = pose_compose(window->pose, motion);
    window->odometer += hypot(motion.x, motion.y);
    if (window->odometer > MAX_ODOMETER_METRES)
        window_clear(window);
}

void window_remove_labelled(Window *window) {
    size_t count = 0;
    for (size_t i = 0; i < window->patch_count; i++)
        if (window->patches[i].type <= RELOCD_PATCH_OBSERVATION)
            window->patches[count++] = window->patches[i];
    window->patch_count = count;
}

Pose window_get_inverse_pose(const Window *window) {
    return pose_between(window->pose, (Pose){});
}

const char *patch_get_id(const Patch *patch, const Map *map) {
    if (patch->type <= RELOCD_PATCH_OBSERVATION || !map->landmark_layer)
        return nullptr;
    return landmark_index_get_id(map->landmark_layer->index,
                                 (size_t)(patch->type - RELOCD_PATCH_OBSERVATION - 1));
}

// Returns a negative type for a measurement that is no evidence for any pose.
static int32_t get_patch_type(const Map *map, const Perception *perception, size_t beam_count,
                              const Ray *ray) {
    if (ray->index < beam_count) {
        if (ray->range < ROBOT_RADIUS_METRES)
            return -1;
        return ray_is_on_object(ray) ? RELOCD_PATCH_OBJECT : RELOCD_PATCH_SURFACE;
    }
    if (ray->index < beam_count + perception->point_count)
        return RELOCD_PATCH_POINT;
    const char *id = perception->observations[ray->index - beam_count - perception->point_count].id;
    if (!id || !map->landmark_layer || !landmark_index_has_ids(map->landmark_layer->index))
        return RELOCD_PATCH_OBSERVATION;
    const size_t rank = landmark_index_find_rank(map->landmark_layer->index, id);
    return rank < INT32_MAX / 2 ? RELOCD_PATCH_OBSERVATION + 1 + (int32_t)rank : -1;
}

// Keeps every second patch, and returns the doubled `stride`.
static size_t decimate_patches(Patches *patches, size_t stride) {
    patches->count /= 2;
    for (size_t i = 0; i < patches->count; i++)
        patches->items[i] = patches->items[2 * i];
    return 2 * stride;
}

void extract_patches(const Window *window, const Map *map, const Perception *perception,
                     const Rays *rays, Patches *view) {
    const size_t beam_count = relocd_count_measurements(perception) - perception->point_count -
                              perception->observation_count;
    const Pose pose = window->pose;
    const Point heading = compute_direction(pose.theta);
    Coverage coverage = {};
    view->count = 0;
    size_t distinct_count = 0;
    size_t stride = 1;
    for (const Ray *ray = rays->items; ray < rays->items + rays->count; ray++) {
        const Point end = rotate_point(ray->end, heading);
        Patch patch = {.x = convert_to_units(pose.x + end.x),
                       .y = convert_to_units(pose.y + end.y),
                       .type = get_patch_type(map, perception, beam_count, ray)};
        if (patch.type < 0 || (!is_observation(&patch) && coverage_contains(&coverage, &patch)))
            continue;
        coverage_add(&coverage, &patch);
        if (view->count == RELOCD_MAX_PATCHES)
            stride = decimate_patches(view, stride);
        if (distinct_count++ % stride != 0)
            continue;
        const Point origin = rotate_point(ray->origin, heading);
        patch.origin_x = convert_to_units(pose.x + origin.x);
        patch.origin_y = convert_to_units(pose.y + origin.y);
        patch.odometer = convert_to_units(window->odometer);
        view->items[view->count++] = patch;
    }
}

static double get_squared_distance(const Patch *patch, Point point) {
    const Point end = patch_get_endpoint(patch);
    return square(end.x - point.x) + square(end.y - point.y);
}

// Replaces the nearest earlier observation of the same landmark by `patch`. Returns false if there
// is none that `is_replaced` does not flag.
static bool replace_observation(Window *window, const Patch *patch, bool *is_replaced) {
    const double range = sqrt(get_squared_distance(patch, (Point){window->pose.x, window->pose.y}));
    double min_distance = square(SAME_LANDMARK_METRES + SAME_LANDMARK_RANGE_FRACTION * range);
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; i < window->patch_count; i++) {
        if (window->patches[i].type != patch->type || is_replaced[i])
            continue;
        const double distance =
            get_squared_distance(&window->patches[i], patch_get_endpoint(patch));
        nearest = distance < min_distance ? i : nearest;
        min_distance = min_double(distance, min_distance);
    }
    if (nearest == SIZE_MAX)
        return false;
    window->patches[nearest] = *patch;
    is_replaced[nearest] = true;
    return true;
}

// Removes the patches that are not within `radius` of `centre`, and returns the remaining count.
static size_t keep_patches_within(Patch *patches, size_t count, Point centre, double radius) {
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        patches[kept_count] = patches[i];
        kept_count += get_squared_distance(&patches[i], centre) < square(radius);
    }
    return kept_count;
}

// Returns a radius about the robot that contains at most RELOCD_MAX_PATCHES of the old and the
// `added` patches, from a histogram of their distances.
static double find_window_radius(const Window *window, const Patches *added) {
    constexpr size_t BIN_COUNT = 512;
    constexpr double BINS_PER_SQRT_METRE = 32;
    uint16_t counts[BIN_COUNT + 1] = {};
    for (size_t i = 0; i < window->patch_count + added->count; i++) {
        const Patch *patch =
            i < window->patch_count ? &window->patches[i] : &added->items[i - window->patch_count];
        const double distance =
            sqrt(get_squared_distance(patch, (Point){window->pose.x, window->pose.y}));
        counts[(size_t)min_double(sqrt(distance) * BINS_PER_SQRT_METRE, BIN_COUNT)]++;
    }
    size_t bin = 0;
    for (size_t total = counts[0]; bin < BIN_COUNT && total <= RELOCD_MAX_PATCHES;)
        total += counts[++bin];
    return square((double)bin / BINS_PER_SQRT_METRE) * (1 - 1e-9);
}

void window_add_patches(Window *window, const Patches *view, Patches *added) {
    Coverage coverage = {};
    for (size_t i = 0; i < window->patch_count; i++)
        if (!is_observation(&window->patches[i]))
            coverage_add(&coverage, &window->patches[i]);
    bool is_replaced[RELOCD_MAX_PATCHES] = {};
    added->count = 0;
    for (const Patch *patch = view->items; patch < view->items + view->count; patch++)
        if (is_observation(patch) ? !replace_observation(window, patch, is_replaced)
                                  : !coverage_contains(&coverage, patch))
            added->items[added->count++] = *patch;

    if (window->patch_count + added->count > RELOCD_MAX_PATCHES) {
        const Point robot = {window->pose.x, window->pose.y};
        const double radius = find_window_radius(window, added);
        window->patch_count =
            keep_patches_within(window->patches, window->patch_count, robot, radius);
        added->count = keep_patches_within(added->items, added->count, robot, radius);
    }
    memcpy(window->patches + window->patch_count, added->items, added->count * sizeof(Patch));
    window->patch_count += added->count;
}

void window_list_recent(const Window *window, double distance, Patches *recent) {
    recent->count = 0;
    for (size_t i = 0; i < window->patch_count; i++)
        if (window_get_age(window, &window->patches[i]) <= distance)
            recent->items[recent->count++] = window->patches[i];
}
