// Uncompressed Windows bitmaps: 1, 4 or 8 bits with a palette, and 24 or 32 bits without.
#include "api/image/decoders.h"

#include <stdckdint.h>
#include <stdlib.h>

constexpr size_t FILE_HEADER_BYTES = 14;
constexpr size_t INFO_HEADER_BYTES = 40;
constexpr size_t ALPHA_HEADER_BYTES = 56;
constexpr int COMPRESSION_BITFIELDS = 3;

// Byte offsets of header fields in the file.
constexpr int AT_PIXELS_OFFSET = 10;
constexpr int AT_WIDTH = 18;
constexpr int AT_HEIGHT = 22;
constexpr int AT_BITS = 28;
constexpr int AT_COMPRESSION = 30;
constexpr int AT_RED_MASK = 54;
constexpr int AT_GREEN_MASK = 58;
constexpr int AT_BLUE_MASK = 62;
constexpr int AT_ALPHA_MASK = 66;

typedef struct {
    size_t bits; // per pixel
    bool alpha;
    uint16_t palette[256];
} Layout;

// Returns 0 if the field extends beyond the end of `file`.
static uint32_t read_uint(Bytes file, size_t offset, size_t size) {
    bytes_read(&file, offset);
    return (uint32_t)bytes_read_uint(&file, size);
}

static uint16_t get_colour_level(uint32_t colour) {
    return scale_level((colour & 0xffU) + (colour >> 8U & 0xffU) + (colour >> 16U & 0xffU),
                       3 * 255);
}

static bool read_layout(Bytes file, Layout *layout) {
    const size_t header = read_uint(file, FILE_HEADER_BYTES, 4);
    const size_t bits = read_uint(file, AT_BITS, 2);
    const uint32_t compression = read_uint(file, AT_COMPRESSION, 4);
    const uint32_t colour_masks = read_uint(file, AT_RED_MASK, 4) |
                                  read_uint(file, AT_GREEN_MASK, 4) |
                                  read_uint(file, AT_BLUE_MASK, 4);
    const bool masked =
        compression == COMPRESSION_BITFIELDS && bits == 32 && colour_masks == 0xffffff;
    layout->bits = bits;
    layout->alpha =
        masked && header >= ALPHA_HEADER_BYTES && read_uint(file, AT_ALPHA_MASK, 4) != 0;
    for (size_t i = 0; i < 256; i++)
        layout->palette[i] =
            get_colour_level(read_uint(file, FILE_HEADER_BYTES + header + 4 * i, 3));
    return header >= INFO_HEADER_BYTES && (compression == 0 || masked) &&
           (bits == 1 || bits == 4 || bits == 8 || bits == 24 || bits == 32);
}

static uint16_t get_pixel_level(const Layout *layout, const uint8_t *row, size_t column) {
    const size_t bit = column * layout->bits;
    const uint8_t *pixel = row + bit / 8;
    if (layout->bits <= 8) {
        const unsigned shifted = (unsigned)*pixel >> (8 - layout->bits - bit % 8);
        return layout->palette[shifted & ((1U << layout->bits) - 1)];
    }
    if (layout->alpha && pixel[3] < UINT8_MAX)
        return RASTER_TRANSPARENT;
    return scale_level((uint32_t)pixel[0] + pixel[1] + pixel[2], 3 * 255);
}

bool decode_bmp(Bytes file, Raster *raster, Problem *problem) {
    Layout layout;
    if (file.size < FILE_HEADER_BYTES + INFO_HEADER_BYTES)
        return raster_reject(problem, "it is truncated");
    if (!read_layout(file, &layout))
        return raster_reject(problem, "this BMP is compressed, or of a rare kind");
    const size_t width = read_uint(file, AT_WIDTH, 4);
    const int64_t rows =
        (int32_t)read_uint(file, AT_HEIGHT, 4); // negative if the top row comes first
    const size_t height = (size_t)llabs(rows);
    size_t row_bits = 0;
    if (ckd_mul(&row_bits, width, layout.bits))
        return raster_reject(problem, "it is truncated");
    const size_t stride = (row_bits + 31) / 32 * 4;
    bytes_read(&file, read_uint(file, AT_PIXELS_OFFSET, 4));
    const size_t max_pixels = file.failed || stride == 0 ? 0 : file.size / stride * width;
    if (!raster_create(raster, width, height, max_pixels, problem))
        return false;
    for (size_t y = 0; y < height; y++) {
        const uint8_t *row = file.data + (rows < 0 ? y : height - 1 - y) * stride;
        for (size_t x = 0; x < width; x++)
            raster->levels[y * width + x] = get_pixel_level(&layout, row, x);
    }
    return true;
}
