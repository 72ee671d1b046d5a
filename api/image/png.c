// PNG of any colour type and depth. libpng's simplified API would apply gamma, so this is the
// classic one.
#include "api/image/decoders.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Bytes file;
    Raster *raster;
    Problem *problem;
    uint8_t *row;
    bool no_memory;
} Reader;

static void on_error(png_structp png, png_const_charp message) {
    const Reader *reader = png_get_error_ptr(png);
    if (reader->no_memory)
        problem_raise_out_of_memory(reader->problem);
    else
        raster_reject(reader->problem, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static png_voidp on_allocate(png_structp png, png_alloc_size_t size) {
    Reader *reader = png_get_mem_ptr(png);
    void *memory = malloc(size);
    reader->no_memory |= !memory;
    return memory;
}

static void on_read(png_structp png, png_bytep destination, size_t size) {
    Reader *reader = png_get_io_ptr(png);
    const uint8_t *source = bytes_read(&reader->file, size);
    if (!source)
        png_error(png, "it is truncated");
    memcpy(destination, source, size);
}

// The pixels that one pass over the image fills in.
typedef struct {
    size_t x, y, x_step, y_step;
} Pass;

static void read_pass(png_structp png, Reader *reader, PixelFormat format, Pass pass) {
    const Raster *raster = reader->raster;
    if (pass.x >= raster->width)
        return;
    const size_t count = (raster->width - pass.x + pass.x_step - 1) / pass.x_step;
    for (size_t y = pass.y; y < raster->height; y += pass.y_step) {
        png_read_row(png, reader->row, nullptr);
        convert_pixels(reader->row, format, count, raster->levels + y * raster->width + pass.x,
                       pass.x_step);
    }
}

static bool read_image(png_structp png, png_infop info, Reader *reader) {
    // Deflate shrinks data 1,032 times at most, and a byte holds at most 8 pixels.
    const size_t max_pixels = reader->file.size * 1032 * 8;
    png_set_read_fn(png, reader, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // raster_create checks the size
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr,
                                -1); // skips text and profiles
    png_read_info(png, info);
    if (!raster_create(reader->raster, png_get_image_width(png, info),
                       png_get_image_height(png, info), max_pixels, reader->problem))
        return false;
    png_set_expand(png);
    png_read_update_info(png, info);
    const unsigned channels = png_get_channels(png, info);
    const PixelFormat format = {.colours = channels >= 3 ? 3 : 1,
                                .alpha = channels % 2 == 0,
                                .white = (1U << png_get_bit_depth(png, info)) - 1};
    reader->row = malloc(png_get_rowbytes(png, info));
    if (!reader->row)
        return problem_raise_out_of_memory(reader->problem);

    static const Pass adam7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                 {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE)
        read_pass(png, reader, format, (Pass){0, 0, 1, 1});
    else
        for (size_t i = 0; i < sizeof adam7 / sizeof *adam7; i++)
            read_pass(png, reader, format, adam7[i]);
    png_read_end(png, nullptr);
    return true;
}

static bool read_or_unwind(png_structp png, png_infop info, Reader *reader) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_image(png, info, reader);
}

bool decode_png(Bytes file, Raster *raster, Problem *problem) {
    Reader reader = {.file = file, .raster = raster, .problem = problem};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &reader, on_error, on_warning,
                                               &reader, on_allocate, nullptr);
    png_infop info = png_create_info_struct(png);
    const bool read =
        info ? read_or_unwind(png, info, &reader) : problem_raise_out_of_memory(problem);
    png_destroy_read_struct(&png, &info, nullptr);
    free(reader.row);
    return read;
}
