#include "core/map/map.h"

#include <string.h>

static size_t count_cells(const Grid *grid) {
    return (size_t)grid->width * (size_t)grid->height;
}

static void count_cell_states(const Grid *grid, size_t counts[RELOCD_CELL_STATE_COUNT]) {
    const size_t cell_count = count_cells(grid);
    size_t free_count = 0;
    size_t occupied_count = 0;
    for (size_t i = 0; i < cell_count; i++) {
        free_count += grid->cells[i] == RELOCD_CELL_FREE;
        occupied_count += grid->cells[i] == RELOCD_CELL_OCCUPIED;
    }
    counts[RELOCD_CELL_FREE] = free_count;
    counts[RELOCD_CELL_OCCUPIED] = occupied_count;
    counts[RELOCD_CELL_UNKNOWN] = cell_count - free_count - occupied_count;
}

static Status add_grid_layer(const Context *context, const Grid *grid, Map *map) {
    GridLayer *layer = map->grid_layer = context_allocate_zeroed(context, 1, sizeof *layer);
    if (!layer)
        return RELOCD_OUT_OF_MEMORY;
    count_cell_states(grid, layer->cell_counts);
    if (layer->cell_counts[RELOCD_CELL_FREE] == 0)
        return RELOCD_IMPOSSIBLE;
    layer->grid = *grid;
    layer->grid.cells = context_allocate(context, count_cells(grid), sizeof(Cell));
    if (!layer->grid.cells)
        return RELOCD_OUT_OF_MEMORY;
    memcpy(layer->grid.cells, grid->cells, count_cells(grid));

    const Point size = {grid->width * grid->resolution, grid->height * grid->resolution};
    const Point corners[] = {{0, 0}, {size.x, 0}, {0, size.y}, size};
    for (size_t i = 0; i < sizeof corners / sizeof *corners; i++)
        bounds_include(&map->bounds, pose_apply(grid->origin, corners[i]));

    DistanceField *field = &layer->distance_field;
    Status status = distance_field_init(context, field, &layer->grid);
    if (status == RELOCD_OK)
        status = pyramid_init(context, &layer->pyramid, field);
    map->memory_bytes += count_cells(grid) + layer->pyramid.bytes +
                         (size_t)field->width * (size_t)field->height * sizeof *field->distances;
    return status;
}

// The ids are stored after the landmarks, in the same block.
static Status add_landmark_layer(const Context *context, const Landmark *landmarks, size_t count,
                                 Map *map) {
    LandmarkLayer *layer = map->landmark_layer = context_allocate_zeroed(context, 1, sizeof *layer);
    if (!layer)
        return RELOCD_OUT_OF_MEMORY;
    size_t byte_count = count * sizeof *landmarks;
    for (size_t i = 0; i < count; i++)
        byte_count += landmarks[i].id ? strlen(landmarks[i].id) + 1 : 0;
    layer->count = count;
    layer->items = context_allocate(context, byte_count, 1);
    if (!layer->items)
        return RELOCD_OUT_OF_MEMORY;

    char *ids = (char *)(layer->items + count);
    for (size_t i = 0; i < count; i++) {
        layer->items[i] = landmarks[i];
        bounds_include(&map->bounds, landmarks[i].position);
        if (landmarks[i].id) {
            const size_t id_size = strlen(landmarks[i].id) + 1;
            layer->items[i].id = memcpy(ids, landmarks[i].id, id_size);
            ids += id_size;
        }
    }
    layer->index = landmark_index_create(context, layer->items, count);
    if (!layer->index)
        return RELOCD_OUT_OF_MEMORY;
    map->memory_bytes += byte_count + landmark_index_count_bytes(layer->index);
    return RELOCD_OK;
}

Status map_create(const Context *context, const relocd_map_layers *layers, Map **map) {
    *map = context_allocate(context, 1, sizeof **map);
    if (!*map)
        return RELOCD_OUT_OF_MEMORY;
    **map = (Map){.bounds = bounds_empty()};
    Status status = layers->grid ? add_grid_layer(context, layers->grid, *map) : RELOCD_OK;
    if (status == RELOCD_OK && layers->landmark_count > 0)
        status = add_landmark_layer(context, layers->landmarks, layers->landmark_count, *map);
    if (status != RELOCD_OK) {
        relocd_map_destroy(*map);
        *map = nullptr;
    }
    return status;
}

void relocd_map_destroy(Map *map) {
    if (!map)
        return;
    if (map->grid_layer) {
        pyramid_free(&map->grid_layer->pyramid);
        distance_field_free(&map->grid_layer->distance_field);
        memory_free(map->grid_layer->grid.cells);
    }
    if (map->landmark_layer) {
        landmark_index_destroy(map->landmark_layer->index);
        memory_free(map->landmark_layer->items);
    }
    memory_free(map->grid_layer);
    memory_free(map->landmark_layer);
    memory_free(map);
}

relocd_map_info relocd_map_get_info(const Map *map) {
    relocd_map_info info = {.bounds = map->bounds, .memory_bytes = map->memory_bytes};
    if (map->grid_layer) {
        info.layers.grid = &map->grid_layer->grid;
        memcpy(info.cell_counts, map->grid_layer->cell_counts, sizeof info.cell_counts);
    }
    if (map->landmark_layer) {
        info.layers.landmarks = map->landmark_layer->items;
        info.layers.landmark_count = map->landmark_layer->count;
    }
    return info;
}
