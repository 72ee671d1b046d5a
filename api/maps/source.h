// A map as it was uploaded, before it is prepared for queries.
#pragma once

#include "api/base/bytes.h"
#include "api/base/problem.h"
#include "core/relocd.h"

constexpr size_t MAP_MAX_WARNINGS = 5;
constexpr size_t MAP_WARNING_CAPACITY = 768;

typedef enum { MAP_GRID, MAP_LANDMARKS } MapKind;

// A zeroed MapSource is empty. Free it whether or not reading succeeded.
typedef struct {
    MapKind kind;
    relocd_grid grid;
    relocd_landmark *landmarks;
    size_t landmark_count;
    Buffer ids; // the text that the landmarks' ids point into
    char warnings[MAP_MAX_WARNINGS][MAP_WARNING_CAPACITY];
    size_t warning_count;
} MapSource;

// A ROS map_server pair. `image_name` is the uploaded file's name, or "".
bool decode_ros_map(MapSource *source, Bytes yaml, Bytes image, const char *image_name,
                    Problem *problem);

// The stored form: versioned, the same on every machine, and checked as it is read.
bool decode_map_record(MapSource *source, Bytes record, Problem *problem);
void encode_map_record(const MapSource *source, Buffer *record);
bool map_record_has_landmarks(Bytes record);

// Frees the cells of `source`. Returns nullptr on failure; `pointer` is the JSON pointer of the
// map.
relocd_map *map_source_create_map(MapSource *source, const char *pointer, Problem *problem);

void map_source_free(MapSource *source);

// The remaining functions are for the decoders.

// These allocate the cells or the landmarks, for the caller to fill in.
bool map_source_allocate_grid(MapSource *source, size_t width, size_t height, Problem *problem);
bool map_source_allocate_landmarks(MapSource *source, size_t count, Problem *problem);

// Sets each landmark's id from `source->ids`, which has one string per landmark, "" for none.
bool map_source_link_ids(MapSource *source, Problem *problem);

PRINTF_LIKE(2, 3) void map_source_add_warning(MapSource *source, const char *format, ...);
