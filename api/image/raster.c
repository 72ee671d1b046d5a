#include "api/image/raster.h"

#include "api/base/limits.h"

#include <stdlib.h>

bool raster_reject(Problem *problem, const char *cause) {
    return problem_raise(
        problem, (ErrorCode){422, "invalid_image"}, "/image",
        "The image cannot be read: %s. Send the whole file, as PGM, PPM, PNG, JPEG or "
        "uncompressed BMP, with curl -F image=@FILE.",
        cause);
}

bool raster_create(Raster *raster, size_t width, size_t height, size_t max_pixels,
                   Problem *problem) {
    if (width == 0 || height == 0)
        return raster_reject(problem, "its header gives no width or height");
    if (!is_map_size_allowed(width, height))
        return problem_raise(problem, ERROR_TOO_LARGE, "/image",
                             "The image " MAP_SIZE_ERROR(width, height));
    if (width * height > max_pixels)
        return raster_reject(problem, "it is truncated");
    *raster = (Raster){.width = width,
                       .height = height,
                       .levels = malloc(width * height * sizeof *raster->levels)};
    return raster->levels || problem_raise_out_of_memory(problem);
}

size_t get_pixel_size(PixelFormat format) {
    return (size_t)(format.colours + format.alpha) * (format.white > UINT8_MAX ? 2 : 1);
}

static uint32_t get_sample(const uint8_t *pixel, size_t index, unsigned white) {
    return white > UINT8_MAX ? 256U * pixel[2 * index] + pixel[2 * index + 1] : pixel[index];
}

void convert_pixels(const uint8_t *pixels, PixelFormat format, size_t count, uint16_t *levels,
                    size_t step) {
    const size_t size = get_pixel_size(format);
    if (size == 1 && format.white == UINT8_MAX) { // the common case
        for (size_t i = 0; i < count; i++)
            levels[i * step] = (uint16_t)(pixels[i] * (RASTER_WHITE / UINT8_MAX));
        return;
    }
    for (size_t i = 0; i < count; i++, pixels += size) {
        uint32_t sum = 0;
        for (size_t colour = 0; colour < format.colours; colour++)
            sum += get_sample(pixels, colour, format.white);
        const bool is_transparent =
            format.alpha && get_sample(pixels, format.colours, format.white) < format.white;
        levels[i * step] =
            is_transparent ? RASTER_TRANSPARENT : scale_level(sum, format.colours * format.white);
    }
}
