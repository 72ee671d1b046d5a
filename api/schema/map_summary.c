#include "api/schema/map_summary.h"

#include "api/json/write.h"

static void write_interval(Buffer *out, const char *key, relocd_interval interval) {
    json_begin_array(out, key);
    json_write_metres(out, nullptr, interval.low);
    json_write_metres(out, nullptr, interval.high);
    json_end_array(out);
}

static void write_grid_info(Buffer *out, const relocd_map_info *map) {
    json_write_integer(out, "width", (uint64_t)map->layers.grid->width);
    json_write_integer(out, "height", (uint64_t)map->layers.grid->height);
    json_write_number(out, "resolution", map->layers.grid->resolution);
    json_write_pose(out, "origin", map->layers.grid->origin);
    json_begin_object(out, "cells");
    json_write_integer(out, "occupied", map->cell_counts[RELOCD_CELL_OCCUPIED]);
    json_write_integer(out, "free", map->cell_counts[RELOCD_CELL_FREE]);
    json_write_integer(out, "unknown", map->cell_counts[RELOCD_CELL_UNKNOWN]);
    json_end_object(out);
}

void write_map_summary(Buffer *out, const char *id, int64_t revision, const relocd_map_info *map,
                       const MapSource *source) {
    json_begin_object(out, nullptr);
    json_write_string(out, "id", id);
    json_write_integer(out, "revision", (uint64_t)revision);
    json_write_string(out, "kind", map->layers.grid ? "grid" : "landmarks");
    json_begin_object(out, "bounds");
    write_interval(out, "x", map->bounds.x);
    write_interval(out, "y", map->bounds.y);
    json_end_object(out);
    if (map->layers.grid)
        write_grid_info(out, map);
    else
        json_write_integer(out, "landmark_count", map->layers.landmark_count);
    json_begin_array(out, "warnings");
    for (size_t i = 0; i < source->warning_count; i++)
        json_write_string(out, nullptr, source->warnings[i]);
    if (map->layers.grid && map->cell_counts[RELOCD_CELL_OCCUPIED] == 0)
        json_write_string(out, nullptr,
                          "The map has no occupied cell, so a scan has nothing to match.");
    json_end_array(out);
    json_end_object(out);
}

void write_landmarks(Buffer *out, const MapSource *source) {
    json_begin_array(out, "landmarks");
    for (size_t i = 0; i < source->landmark_count; i++) {
        const relocd_landmark *landmark = &source->landmarks[i];
        json_begin_object(out, nullptr);
        json_write_metres(out, "x", landmark->position.x);
        json_write_metres(out, "y", landmark->position.y);
        if (landmark->id)
            json_write_string(out, "id", landmark->id);
        json_end_object(out);
    }
    json_end_array(out);
}
