// The stored form of a map:
//
//   "RMAP", format (1 byte), kind (1 byte), and then for
//   a grid:     width, height (varints); resolution, x, y, theta (doubles);
//               runs of equal cells, each a varint of 4 * length + cell
//   landmarks:  count (varint); for each x, y (doubles) and its id with a NUL
#include "api/base/limits.h"
#include "api/base/numeric.h"
#include "api/maps/source.h"

#include <string.h>

constexpr char MAGIC[] = {'R', 'M', 'A', 'P'};
constexpr int FORMAT_VERSION = 1;
constexpr int CELL_CODES = 4;

static_assert(MAP_GRID == 0 && MAP_LANDMARKS == 1, "these values are stored");
static_assert(RELOCD_CELL_UNKNOWN == 0 && RELOCD_CELL_FREE == 1 && RELOCD_CELL_OCCUPIED == 2,
              "and so are these");

static void write_grid(const relocd_grid *grid, Buffer *record) {
    bytes_write_varint(record, (uint64_t)grid->width);
    bytes_write_varint(record, (uint64_t)grid->height);
    bytes_write_double(record, grid->resolution);
    bytes_write_double(record, grid->origin.x);
    bytes_write_double(record, grid->origin.y);
    bytes_write_double(record, grid->origin.theta);
    const uint8_t *cells = grid->cells;
    const size_t count = (size_t)grid->width * (size_t)grid->height;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && cells[end] == cells[start])
            end++;
        bytes_write_varint(record, CELL_CODES * (end - start) + cells[start]);
    }
}

static void write_landmark_list(const relocd_landmark *landmarks, size_t count, Buffer *record) {
    bytes_write_varint(record, count);
    for (size_t i = 0; i < count; i++) {
        bytes_write_double(record, landmarks[i].position.x);
        bytes_write_double(record, landmarks[i].position.y);
        bytes_write_text(record, landmarks[i].id ? landmarks[i].id : "");
    }
}

void encode_map_record(const MapSource *source, Buffer *record) {
    buffer_append(record, MAGIC, sizeof MAGIC);
    bytes_write_uint(record, FORMAT_VERSION, 1);
    bytes_write_uint(record, source->kind, 1);
    if (source->kind == MAP_GRID)
        write_grid(&source->grid, record);
    else
        write_landmark_list(source->landmarks, source->landmark_count, record);
}

static double read_bounded_double(Bytes *record, double low, double high) {
    const double value = bytes_read_double(record);
    record->failed |= !(value >= low && value <= high);
    return value;
}

static size_t read_size(Bytes *record, size_t limit) {
    const uint64_t size = bytes_read_varint(record);
    record->failed |= size == 0 || size > limit;
    return (size_t)size;
}

static bool read_grid(MapSource *source, Bytes *record, Problem *problem) {
    const size_t width = read_size(record, MAX_MAP_SIDE_CELLS);
    const size_t height = read_size(record, MAX_MAP_SIDE_CELLS);
    relocd_grid *grid = &source->grid;
    grid->resolution = read_bounded_double(record, MIN_RESOLUTION_METRES, MAX_RESOLUTION_METRES);
    grid->origin.x = read_bounded_double(record, -MAX_COORDINATE_METRES, MAX_COORDINATE_METRES);
    grid->origin.y = read_bounded_double(record, -MAX_COORDINATE_METRES, MAX_COORDINATE_METRES);
    grid->origin.theta = read_bounded_double(record, -PI, PI);
    if (record->failed || !is_map_size_allowed(width, height) ||
        !map_source_allocate_grid(source, width, height, problem))
        return false;
    for (size_t filled = 0; filled < width * height;) {
        const uint64_t run = bytes_read_varint(record);
        const uint64_t length = run / CELL_CODES;
        if (length == 0 || length > width * height - filled ||
            run % CELL_CODES >= RELOCD_CELL_STATE_COUNT)
            return false;
        memset(grid->cells + filled, (int)(run % CELL_CODES), (size_t)length);
        filled += (size_t)length;
    }
    return true;
}

static bool read_landmark_list(MapSource *source, Bytes *record, Problem *problem) {
    const size_t count = read_size(record, MAX_LANDMARKS);
    if (record->failed || count > record->size ||
        !map_source_allocate_landmarks(source, count, problem))
        return false;
    for (size_t i = 0; i < count; i++) {
        source->landmarks[i].position.x =
            read_bounded_double(record, -MAX_COORDINATE_METRES, MAX_COORDINATE_METRES);
        source->landmarks[i].position.y =
            read_bounded_double(record, -MAX_COORDINATE_METRES, MAX_COORDINATE_METRES);
        bytes_write_text(&source->ids, bytes_read_text(record));
    }
    return map_source_link_ids(source, problem);
}

bool decode_map_record(MapSource *source, Bytes record, Problem *problem) {
    const uint8_t *magic = bytes_read(&record, sizeof MAGIC);
    const bool has_magic = magic && memcmp(magic, MAGIC, sizeof MAGIC) == 0;
    const uint64_t format = bytes_read_uint(&record, 1);
    const uint64_t kind = bytes_read_uint(&record, 1);
    if (has_magic && format > FORMAT_VERSION)
        return problem_raise(problem, (ErrorCode){500, "newer_record"}, "",
                             "The map was stored by a newer relocd. Upgrade this one.");
    const bool read = has_magic && format == FORMAT_VERSION && kind <= MAP_LANDMARKS &&
                      (kind == MAP_GRID ? read_grid : read_landmark_list)(source, &record, problem);
    if (read && !record.failed && record.size == 0)
        return true;
    return problem_raise(problem, (ErrorCode){500, "damaged_record"}, "",
                         "The stored map is damaged. Upload it again.");
}

bool map_record_has_landmarks(Bytes record) {
    bytes_read(&record, sizeof MAGIC + 1);
    return bytes_read_uint(&record, 1) == MAP_LANDMARKS;
}
