// An uploaded image as the brightness and opacity of each pixel. No gamma is applied, because a
// map's grey levels are data.
#pragma once

#include "api/base/bytes.h"
#include "api/base/problem.h"

// 8-bit greys, and means of three 8-bit colours, are exact on this scale.
constexpr uint16_t RASTER_WHITE = 255 * 255;
constexpr uint16_t RASTER_TRANSPARENT = RASTER_WHITE + 1; // any pixel that is not opaque
constexpr size_t RASTER_LEVELS = RASTER_TRANSPARENT + 1;

typedef struct {
    size_t width, height;
    uint16_t *levels; // top row first
    bool is_lossy;    // compression has changed the levels
} Raster;

// Allocates `raster->levels`, after checking the size against the limits and against `max_pixels`,
// the most that the file could encode.
bool raster_create(Raster *raster, size_t width, size_t height, size_t max_pixels,
                   Problem *problem);

// Raises a 422 with `cause`, and returns false.
bool raster_reject(Problem *problem, const char *cause);

typedef struct {
    unsigned colours; // 1 or 3 samples
    bool alpha;       // an alpha sample follows them
    unsigned white;   // the largest sample; above 255 they take two bytes, high first
} PixelFormat;

size_t get_pixel_size(PixelFormat format);

// Converts `count` pixels into every `step`th level.
void convert_pixels(const uint8_t *pixels, PixelFormat format, size_t count, uint16_t *levels,
                    size_t step);

// Converts `sum` from the range [0, white] to [0, RASTER_WHITE].
static inline uint16_t scale_level(uint32_t sum, uint32_t white) {
    return sum >= white ? RASTER_WHITE
                        : (uint16_t)(((uint64_t)sum * RASTER_WHITE + white / 2) / white);
}
