// Converts the pixels of a ROS map_server image and YAML file to cells.
#include "api/base/text.h"
#include "api/image/decode.h"
#include "api/maps/image_checks.h"
#include "api/maps/ros_yaml.h"
#include "api/maps/source.h"

#include <stdlib.h>
#include <strings.h>

constexpr size_t LEVELS_PER_GREY = RASTER_WHITE / 255;
constexpr size_t SAVER_UNKNOWN_LEVEL = 205 * LEVELS_PER_GREY;
constexpr size_t SAVER_FREE_LEVEL = 254 * LEVELS_PER_GREY;

// The error of lossy compression in a uniform area, and near an edge.
constexpr size_t UNIFORM_ERROR_LEVELS = 4 * LEVELS_PER_GREY;
constexpr size_t EDGE_ERROR_LEVELS = 24 * LEVELS_PER_GREY;
// Below this fraction, the pixels near grey 205 in a lossy image are compression artefacts.
constexpr double MIN_LOSSY_UNKNOWN_FRACTION = 0.01;

static uint8_t classify_level(const RosMapMetadata *metadata, size_t level) {
    if (level == RASTER_TRANSPARENT)
        return RELOCD_CELL_UNKNOWN;
    const double occupancy = compute_occupancy(metadata, (double)level / RASTER_WHITE);
    if (occupancy > 1)
        return RELOCD_CELL_UNKNOWN;
    // Prevents rounding from moving a pixel that is exactly at a threshold across it.
    const double epsilon = 0.5 / RASTER_WHITE;
    if (occupancy >= metadata->occupied_thresh - epsilon)
        return RELOCD_CELL_OCCUPIED;
    return occupancy <= metadata->free_thresh + epsilon ? RELOCD_CELL_FREE : RELOCD_CELL_UNKNOWN;
}

// Returns the fraction of pixels with a level from `low` to `high`.
static double compute_level_fraction(const Raster *raster, size_t low, size_t high) {
    const size_t pixel_count = raster->width * raster->height;
    size_t count = 0;
    for (size_t i = 0; i < pixel_count; i++)
        count += raster->levels[i] >= low && raster->levels[i] <= high;
    return (double)count / (double)pixel_count;
}

// Map savers write unknown cells as grey 205. The free_thresh of ROS 2 Humble's saver makes them
// free, and with the usual 0.196 a compression error of one grey does.
static void keep_saved_unknown(MapSource *source, const Raster *raster, uint8_t *cell_by_level) {
    const size_t error = raster->is_lossy ? UNIFORM_ERROR_LEVELS : 0;
    if (cell_by_level[SAVER_UNKNOWN_LEVEL + error] != RELOCD_CELL_FREE)
        return;
    const double unknown_fraction =
        compute_level_fraction(raster, SAVER_UNKNOWN_LEVEL - error, SAVER_UNKNOWN_LEVEL + error);
    if (unknown_fraction <= (raster->is_lossy ? MIN_LOSSY_UNKNOWN_FRACTION : 0))
        return;
    const bool is_from_saver =
        unknown_fraction + compute_level_fraction(raster, 0, error) +
            compute_level_fraction(raster, SAVER_FREE_LEVEL - error, RASTER_WHITE) >
        0.5;
    if (cell_by_level[SAVER_UNKNOWN_LEVEL] == RELOCD_CELL_FREE)
        map_source_add_warning(
            source, is_from_saver
                        ? "Grey 205 was read as unknown, as the map saver meant it, although "
                          "this free_thresh would make it free."
                        : "Grey 205 usually means unknown, but this free_thresh makes it "
                          "free. If it is unknown, set free_thresh to 0.196.");
    const size_t margin = raster->is_lossy ? EDGE_ERROR_LEVELS : 0;
    for (size_t level = SAVER_UNKNOWN_LEVEL - margin;
         is_from_saver && level <= SAVER_UNKNOWN_LEVEL + margin; level++)
        if (cell_by_level[level] == RELOCD_CELL_FREE)
            cell_by_level[level] = RELOCD_CELL_UNKNOWN;
}

static bool classify_pixels(MapSource *source, const RosMapMetadata *metadata, const Raster *raster,
                            Problem *problem) {
    if (!map_source_allocate_grid(source, raster->width, raster->height, problem))
        return false;
    uint8_t cell_by_level[RASTER_LEVELS];
    for (size_t level = 0; level < RASTER_LEVELS; level++)
        cell_by_level[level] = classify_level(metadata, level);
    if (!metadata->negate)
        keep_saved_unknown(source, raster, cell_by_level);
    check_map_image(source, metadata, raster, cell_by_level);
    const size_t width = raster->width;
    for (size_t y = 0; y < raster->height; y++) {
        const uint16_t *levels = raster->levels + (raster->height - 1 - y) * width;
        uint8_t *cells = source->grid.cells + y * width;
        for (size_t x = 0; x < width; x++)
            cells[x] = cell_by_level[levels[x]];
    }
    return true;
}

bool decode_ros_map(MapSource *source, Bytes yaml, Bytes image, const char *image_name,
                    Problem *problem) {
    RosMapMetadata metadata = {};
    if (!parse_ros_yaml(yaml, &metadata, problem))
        return false;
    source->grid.resolution = metadata.resolution;
    source->grid.origin = metadata.origin;
    image_name = text_get_base_name(image_name);
    if (*image_name && *metadata.image_name && strcasecmp(image_name, metadata.image_name) != 0)
        map_source_add_warning(source,
                               "The YAML's `image` is '%s', but the uploaded file is '%s'. The "
                               "uploaded file was stored; check that the two belong together.",
                               metadata.image_name, image_name);
    if (metadata.defaults_used)
        map_source_add_warning(source,
                               "The YAML lacks negate, occupied_thresh or free_thresh, which were "
                               "taken as 0, 0.65 and 0.196.");
    if (metadata.mode == MODE_SCALE)
        map_source_add_warning(source,
                               "With mode: scale, cells between the thresholds count as unknown.");
    Raster raster;
    const bool read = raster_decode(image, &raster, problem) &&
                      classify_pixels(source, &metadata, &raster, problem);
    free(raster.levels);
    return read;
}
