// Netpbm grey and colour images: P2 and P3 in text, P5 and P6 in binary.
#include "api/image/decoders.h"

#include <ctype.h>
#include <stdckdint.h>

static int peek_byte(const Bytes *file) {
    return file->size > 0 && !file->failed ? file->data[0] : -1;
}

static void skip_comment(Bytes *file) {
    if (peek_byte(file) == '#')
        while (peek_byte(file) >= 0 && peek_byte(file) != '\n' && peek_byte(file) != '\r')
            bytes_read(file, 1);
}

static uint32_t read_number(Bytes *file) {
    for (skip_comment(file); isspace(peek_byte(file)); skip_comment(file))
        bytes_read(file, 1);
    if (!isdigit(peek_byte(file)))
        file->failed = true;
    uint32_t value = 0;
    while (isdigit(peek_byte(file))) {
        value = 10 * value + (uint32_t)(*bytes_read(file, 1) - '0');
        file->failed = value > UINT32_MAX / 100;
    }
    return value;
}

static bool read_text(Bytes file, PixelFormat format, Raster *raster, Problem *problem) {
    for (size_t i = 0; i < raster->width * raster->height; i++) {
        uint32_t sum = 0;
        for (unsigned colour = 0; colour < format.colours; colour++)
            sum += read_number(&file);
        if (file.failed)
            return raster_reject(problem, "it is truncated, or a pixel is not a number");
        if (sum > format.colours * format.white)
            return raster_reject(problem, "a pixel is above the header's maximum");
        raster->levels[i] = scale_level(sum, format.colours * format.white);
    }
    return true;
}

bool decode_pnm(Bytes file, Raster *raster, Problem *problem) {
    const uint8_t kind = bytes_read(&file, 2)[1];
    const size_t width = read_number(&file);
    const size_t height = read_number(&file);
    const PixelFormat format = {.colours = kind == '3' || kind == '6' ? 3 : 1,
                                .white = read_number(&file)};
    if (file.failed || format.white == 0 || format.white > UINT16_MAX)
        return raster_reject(problem, "its header needs a width, a height and a maximum to 65535");
    if (kind == '2' || kind == '3')
        return raster_create(raster, width, height, file.size / 2, problem) &&
               read_text(file, format, raster, problem);

    // One byte ends the header, since a pixel may equal a space; two if the file has CRLF.
    skip_comment(&file);
    size_t pixel_bytes = 0;
    const bool overflows = ckd_mul(&pixel_bytes, width, height) ||
                           ckd_mul(&pixel_bytes, pixel_bytes, get_pixel_size(format));
    const bool crlf = !overflows && file.size >= 2 && file.size - 2 == pixel_bytes &&
                      file.data[0] == '\r' && file.data[1] == '\n';
    bytes_read(&file, crlf ? 2 : 1);
    if (!raster_create(raster, width, height, file.size / get_pixel_size(format), problem))
        return false;
    convert_pixels(file.data, format, width * height, raster->levels, 1);
    return true;
}
