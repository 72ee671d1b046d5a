#include "core/sim/simulation.h"

#include "core/sim/world.h"

#include <stdckdint.h>
#include <stdlib.h>

constexpr double CLEARANCE_METRES = 0.3; // from a random pose to any wall

typedef struct {
    Scan scan;
    double ranges[];
} ScanStorage;

static bool draw_pose(const Map *map, Random *random, Pose *pose) {
    if (map->grid_layer)
        return sim_free_pose(&map->grid_layer->grid, CLEARANCE_METRES, random, pose);
    pose->x = random_between(random, map->bounds.x.low, map->bounds.x.high);
    pose->y = random_between(random, map->bounds.y.low, map->bounds.y.high);
    pose->theta = random_between(random, -PI, PI);
    return true;
}

static Status simulate_scan(const Context *context, const Grid *grid, const ScannerConfig *scanner,
                            Random *random, relocd_simulation *simulation) {
    static_assert(sizeof(ScanStorage) % sizeof(double) == 0);
    size_t double_count = 0;
    if (ckd_add(&double_count, scanner->beam_count, sizeof(ScanStorage) / sizeof(double)))
        return RELOCD_OUT_OF_MEMORY;
    ScanStorage *storage = context_allocate(context, double_count, sizeof(double));
    if (!storage)
        return RELOCD_OUT_OF_MEMORY;
    storage->scan = sim_scan(grid, simulation->pose, scanner, random, storage->ranges);
    simulation->perception = (Perception){.scans = &storage->scan, .scan_count = 1};
    simulation->storage = storage;
    return RELOCD_OK;
}

static int compare_ranges(const void *left, const void *right) {
    const double left_range = ((const Observation *)left)->range;
    const double right_range = ((const Observation *)right)->range;
    return (left_range > right_range) - (left_range < right_range);
}

static Status simulate_observations(const Context *context, const LandmarkLayer *landmarks,
                                    const ScannerConfig *scanner, Random *random,
                                    relocd_simulation *simulation) {
    Observation *observations = context_allocate(context, landmarks->count, sizeof *observations);
    if (!observations)
        return RELOCD_OUT_OF_MEMORY;
    const size_t count = sim_observations(landmarks->items, landmarks->count, simulation->pose,
                                          scanner, random, observations);
    qsort(observations, count, sizeof *observations, compare_ranges);
    simulation->perception = (Perception){
        .observations = observations, .observation_count = min_size(count, scanner->beam_count)};
    simulation->storage = observations;
    return RELOCD_OK;
}

Status simulate(const Context *context, const Map *map, const ScannerConfig *scanner,
                const Pose *pose, uint64_t seed, relocd_simulation *simulation) {
    *simulation = (relocd_simulation){};
    Random random = random_seeded(seed);
    if (pose)
        simulation->pose = *pose;
    else if (!draw_pose(map, &random, &simulation->pose))
        return RELOCD_IMPOSSIBLE;
    return map->grid_layer
               ? simulate_scan(context, &map->grid_layer->grid, scanner, &random, simulation)
               : simulate_observations(context, map->landmark_layer, scanner, &random, simulation);
}

void relocd_simulation_free(relocd_simulation *simulation) {
    memory_free(simulation->storage);
    *simulation = (relocd_simulation){};
}
