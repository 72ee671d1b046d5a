// A map with its search indexes. It is immutable, so any number of threads may share it.
#pragma once

#include "core/map/landmark_index.h"
#include "core/map/pyramid.h"

typedef struct {
    Grid grid;
    size_t cell_counts[RELOCD_CELL_STATE_COUNT];
    DistanceField distance_field;
    Pyramid pyramid;
} GridLayer;

typedef struct {
    Landmark *items; // in the order given
    size_t count;
    LandmarkIndex *index;
} LandmarkLayer;

// Each layer is optional, and nullptr if absent. There is at least one.
typedef struct relocd_map {
    GridLayer *grid_layer;
    LandmarkLayer *landmark_layer;
    Bounds bounds; // of all cells and landmarks, in the map frame
    size_t memory_bytes;
} Map;

// relocd_map_create, for arguments that are known to be valid.
Status map_create(const Context *context, const relocd_map_layers *layers, Map **map);
