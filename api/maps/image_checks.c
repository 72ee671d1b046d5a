#include "api/maps/image_checks.h"

#include "api/base/numeric.h"

#include <stddef.h>

constexpr size_t TARGET_SAMPLE_PIXELS = 4'000'000;

// In an inverted image the free cells are the walls: few, or in short runs.
constexpr double MAX_WALL_RUN_METRES = 0.5;
constexpr size_t INVERTED_OCCUPIED_PER_FREE = 9;

// A faded wall is a thin line that is darker than unknown grey and than both of its sides.
constexpr double MIN_FADED_OCCUPANCY = 0.25;
constexpr double MIN_FADED_CONTRAST = 0.1;
constexpr double MAX_FADED_FRACTION = 0.4;
constexpr size_t SIDE_OFFSET_PIXELS = 2;

// Counted along both axes, so each pixel counts twice.
typedef struct {
    size_t cell_counts[RELOCD_CELL_STATE_COUNT];
    size_t free_run_count;
    size_t occupied_peak_count, faded_peak_count; // local maxima of occupancy
} ImageStatistics;

static double get_occupancy(const RosMapMetadata *metadata, uint16_t level) {
    return level == RASTER_TRANSPARENT ? 0
                                       : compute_occupancy(metadata, (double)level / RASTER_WHITE);
}

// Classifies `pixel` against its neighbours along one axis, which are `stride` levels apart.
static void add_pixel(ImageStatistics *statistics, const RosMapMetadata *metadata,
                      const uint8_t *cell_by_level, const uint16_t *pixel, size_t stride) {
    const uint8_t cell = cell_by_level[*pixel];
    const uint16_t previous = *(pixel - stride);
    statistics->cell_counts[cell]++;
    if (previous == *pixel)
        return;
    if (cell == RELOCD_CELL_FREE) {
        statistics->free_run_count += cell_by_level[previous] != RELOCD_CELL_FREE;
        return;
    }
    const double occupancy = get_occupancy(metadata, *pixel);
    if (occupancy < get_occupancy(metadata, previous) ||
        occupancy < get_occupancy(metadata, pixel[stride]))
        return;
    const size_t offset = SIDE_OFFSET_PIXELS * stride;
    const double before = get_occupancy(metadata, *(pixel - offset));
    const double after = get_occupancy(metadata, pixel[offset]);
    if (cell == RELOCD_CELL_OCCUPIED)
        statistics->occupied_peak_count++;
    else if (occupancy > MIN_FADED_OCCUPANCY && occupancy > MAX(before, after) + MIN_FADED_CONTRAST)
        statistics->faded_peak_count++;
}

static ImageStatistics compute_statistics(const RosMapMetadata *metadata, const Raster *raster,
                                          const uint8_t *cell_by_level) {
    ImageStatistics statistics = {};
    const size_t row_step = 1 + raster->width * raster->height / TARGET_SAMPLE_PIXELS;
    for (size_t y = SIDE_OFFSET_PIXELS; y + SIDE_OFFSET_PIXELS < raster->height; y += row_step) {
        for (size_t x = SIDE_OFFSET_PIXELS; x + SIDE_OFFSET_PIXELS < raster->width; x++) {
            const uint16_t *pixel = raster->levels + y * raster->width + x;
            add_pixel(&statistics, metadata, cell_by_level, pixel, 1);
            add_pixel(&statistics, metadata, cell_by_level, pixel, raster->width);
        }
    }
    return statistics;
}

static bool is_inverted(const ImageStatistics *statistics, double resolution) {
    const size_t free_count = statistics->cell_counts[RELOCD_CELL_FREE];
    const size_t occupied_count = statistics->cell_counts[RELOCD_CELL_OCCUPIED];
    const bool has_short_runs =
        (double)free_count * resolution < MAX_WALL_RUN_METRES * (double)statistics->free_run_count;
    return occupied_count > (has_short_runs ? 1 : INVERTED_OCCUPIED_PER_FREE) * free_count;
}

void check_map_image(MapSource *source, const RosMapMetadata *metadata, const Raster *raster,
                     const uint8_t *cell_by_level) {
    if (metadata->mode == MODE_RAW)
        return;
    const ImageStatistics statistics = compute_statistics(metadata, raster, cell_by_level);
    const double faded_fraction =
        (double)statistics.faded_peak_count /
        (double)MAX(statistics.faded_peak_count + statistics.occupied_peak_count, 1);
    if (is_inverted(&statistics, metadata->resolution))
        map_source_add_warning(source,
                               "The image looks inverted: with `negate: %d` it has more occupied "
                               "cells than free ones. If its walls are %s, set `negate: %d`.",
                               metadata->negate, metadata->negate ? "black" : "white",
                               !metadata->negate);
    else if (faded_fraction > MAX_FADED_FRACTION)
        map_source_add_warning(source,
                               "About %.0f%% of the walls are faded below `occupied_thresh: %g` "
                               "and count as unknown, as after shrinking an image. Upload it at "
                               "its original size, or lower `occupied_thresh` to about 0.3.",
                               100 * faded_fraction, metadata->occupied_thresh);
}
