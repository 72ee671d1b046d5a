#include "api/schema/map_source.h"

#include "api/base/limits.h"
#include "api/json/number.h"

#include "api/schema/envelope.h"
#include "api/schema/geometry.h"
#include "api/schema/perception.h"

// The thresholds of Nav2's map saver.
constexpr int MAX_FREE_PERCENT = 25;
constexpr int MIN_OCCUPIED_PERCENT = 65;

static bool read_landmarks(MapSource *source, Field landmarks) {
    Problem *problem = landmarks.document->problem;
    const size_t count = field_count_items(landmarks, 1, MAX_LANDMARKS);
    if (count == 0 || !map_source_allocate_landmarks(source, count, problem))
        return false;
    Field item = field_get_first(landmarks);
    for (size_t i = 0; i < count && field_is_ok(item); i++, item = field_get_next(item)) {
        source->landmarks[i].position = read_point(item, "x y id", MAX_COORDINATE_METRES);
        char digits[NUMBER_CAPACITY];
        const char *id = read_landmark_id(field_get(item, "id"), digits);
        bytes_write_text(&source->ids, id ? id : "");
    }
    return field_is_ok(landmarks) && map_source_link_ids(source, problem);
}

static bool read_cells(Field data, uint8_t *cells, size_t count) {
    Field item = field_get_first(data);
    for (size_t i = 0; i < count; i++, item = field_get_next(item)) {
        const double value = field_read_any_number(item);
        if (value == -1 || value == UINT8_MAX) // -1 as an unsigned byte
            cells[i] = RELOCD_CELL_UNKNOWN;
        else if (!(value >= 0 && value <= 100) || value != (int)value)
            return field_fail(item, "must be a whole percentage from 0 to 100, or -1 for unknown");
        else if (value >= MIN_OCCUPIED_PERCENT)
            cells[i] = RELOCD_CELL_OCCUPIED;
        else
            cells[i] = value <= MAX_FREE_PERCENT ? RELOCD_CELL_FREE : RELOCD_CELL_UNKNOWN;
    }
    return true;
}

static bool read_grid(MapSource *source, Field grid) {
    grid = unwrap_message(grid);
    Problem *problem = grid.document->problem;
    const Field info = field_get(grid, "info");
    const Field data = field_get(grid, "data");
    field_expect_message(grid, "info data");
    field_expect_message(info, "resolution width height origin");
    const size_t width = (size_t)field_read_integer(field_get(info, "width"), 1, UINT32_MAX);
    const size_t height = (size_t)field_read_integer(field_get(info, "height"), 1, UINT32_MAX);
    source->grid.resolution = field_read_number(field_get(info, "resolution"),
                                                MIN_RESOLUTION_METRES, MAX_RESOLUTION_METRES);
    source->grid.origin = read_pose(field_get(info, "origin"));
    if (!is_map_size_allowed(width, height))
        return field_raise(info, ERROR_TOO_LARGE, MAP_SIZE_ERROR(width, height));
    const size_t count = field_count_items(data, 0, SIZE_MAX);
    if (count != width * height)
        return field_fail(data, "has %zu cells, but width x height is %zu; send the whole grid",
                          count, width * height);
    return map_source_allocate_grid(source, width, height, problem) &&
           read_cells(data, source->grid.cells, count);
}

bool read_map_source(MapSource *source, Field map) {
    if (field_is_present(field_get(unwrap_message(map), "info")))
        return read_grid(source, map);
    enum { LANDMARKS };
    Field member = map;
    field_expect_object(map, "landmarks grid");
    const int kind = field_select_one(map, "landmarks grid", &member);
    return kind >= 0 && (kind == LANDMARKS ? read_landmarks : read_grid)(source, member);
}
