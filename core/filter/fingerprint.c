#include "core/filter/fingerprint.h"

#include "core/base/vector_math.h"

#include <stdlib.h>

// The probes lie on a spiral that reaches beyond a scanner's range, because a shift of the frame
// along an aisle shows only at the aisle's ends.
constexpr double RADIUS_METRES = 30;
constexpr double GOLDEN_ANGLE = 2.399963229728653;
constexpr double REFRESH_DISTANCE_METRES = 3;

// A probe is the distance to the nearest wall or landmark, up to 255 units.
constexpr double GRID_UNIT_METRES = 0.02;
constexpr double LANDMARK_UNIT_METRES = 0.1;
constexpr double CHANGE_METRES = 0.15;
constexpr double MAX_CHANGED_FRACTION = 0.08; // of the probes that have a wall or landmark in range

typedef struct {
    Point centre;
    double distance;
} NearestSearch;

static double visit_landmarks(void *user_data, Candidates candidates) {
    NearestSearch *search = user_data;
    for (size_t i = 0; i < candidates.count; i++)
        search->distance =
            min_double(search->distance, hypot(candidates.items[i].at.x - search->centre.x,
                                               candidates.items[i].at.y - search->centre.y));
    return search->distance;
}

static double get_unit(const Map *map) {
    return map->grid_layer ? GRID_UNIT_METRES : LANDMARK_UNIT_METRES;
}

static uint8_t probe_map(const Map *map, Pose centre, size_t index) {
    const double radius = RADIUS_METRES * ((double)index + 0.5) / (double)RELOCD_MAP_PROBE_COUNT;
    const Point direction =
        compute_direction(angle_wrap(centre.theta + GOLDEN_ANGLE * (double)index));
    NearestSearch search = {{centre.x + radius * direction.x, centre.y + radius * direction.y},
                            UINT8_MAX * get_unit(map)};
    if (map->grid_layer)
        search.distance =
            distance_field_get_metres(&map->grid_layer->distance_field, search.centre);
    else
        landmark_index_search(map->landmark_layer->index, search.centre, search.distance,
                              visit_landmarks, &search);
    return (uint8_t)min_double(round(search.distance / get_unit(map)), UINT8_MAX);
}

void fingerprint_refresh(Fingerprint *fingerprint, const Map *map, Pose pose) {
    if (fingerprint->is_set && hypot(pose.x - fingerprint->centre.x,
                                     pose.y - fingerprint->centre.y) < REFRESH_DISTANCE_METRES)
        return;
    fingerprint->is_set = true;
    fingerprint->centre = pose;
    for (size_t i = 0; i < RELOCD_MAP_PROBE_COUNT; i++)
        fingerprint->distances[i] = probe_map(map, pose, i);
}

bool fingerprint_matches(const Fingerprint *fingerprint, const Map *map) {
    if (!fingerprint->is_set)
        return false;
    double used_count = 0;
    double changed_count = 0;
    for (size_t i = 0; i < RELOCD_MAP_PROBE_COUNT; i++) {
        const int distance = probe_map(map, fingerprint->centre, i);
        used_count += distance < UINT8_MAX || fingerprint->distances[i] < UINT8_MAX;
        changed_count += abs(distance - fingerprint->distances[i]) * get_unit(map) > CHANGE_METRES;
    }
    return changed_count < MAX_CHANGED_FRACTION * used_count;
}
