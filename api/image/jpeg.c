// Baseline and progressive JPEG, grey or colour. An Exif orientation is ignored, as in map_server.
#include "api/base/limits.h"
#include "api/image/decoders.h"

#include <setjmp.h>
#include <stdio.h>

// jpeglib.h needs stdio.h, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

// With Huffman coding, a block of 8 x 8 pixels takes at least one bit.
constexpr size_t MAX_PIXELS_PER_BYTE = 512;

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf unwind;
    Problem *problem;
} Reader;

[[noreturn]] static void on_error(j_common_ptr jpeg) {
    Reader *reader = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    const int code = jpeg->err->msg_code;
    if (code == JERR_OUT_OF_MEMORY)
        problem_raise_out_of_memory(reader->problem);
    else if (code == JERR_NO_BACKING_STORE)
        problem_raise(reader->problem, ERROR_TOO_LARGE, "/image",
                      "This progressive JPEG needs too much memory to decode; the limit is %zu "
                      "MiB. Save it as PNG.",
                      MAX_JPEG_MEMORY_BYTES / MIB);
    else
        raster_reject(reader->problem, code == JWRN_JPEG_EOF ? "it is truncated" : message);
    longjmp(reader->unwind, 1);
}

// libjpeg reports missing or corrupt pixel data as a warning (`level` < 0), and substitutes grey.
static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                             code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !is_harmless)
        on_error(jpeg);
}

// A scan of a few bytes costs a pass over the whole image, so the file size does not bound the
// time.
static void check_scan_count(j_common_ptr jpeg) {
    Reader *reader = jpeg->client_data;
    if (reader->jpeg.input_scan_number <= MAX_JPEG_SCANS)
        return;
    problem_raise(reader->problem, ERROR_TOO_LARGE, "/image",
                  "This progressive JPEG has too many scans; the limit is %d. Save it as PNG.",
                  MAX_JPEG_SCANS);
    longjmp(reader->unwind, 1);
}

static bool read_image(Reader *reader, Bytes file, Raster *raster) {
    j_decompress_ptr jpeg = &reader->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg->mem->max_memory_to_use = (long)MAX_JPEG_MEMORY_BYTES;
    jpeg_mem_src(jpeg, file.data, file.size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->arith_code || (jpeg->num_components != 1 && jpeg->num_components != 3))
        return raster_reject(reader->problem, "this JPEG is CMYK or uses arithmetic coding");
    if (!raster_create(raster, jpeg->image_width, jpeg->image_height,
                       file.size * MAX_PIXELS_PER_BYTE, reader->problem))
        return false;
    raster->is_lossy = true;
    jpeg_start_decompress(jpeg);
    const PixelFormat format = {.colours = (unsigned)jpeg->output_components, .white = UINT8_MAX};
    JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                             jpeg->output_width * format.colours, 1);
    for (size_t y = 0; y < raster->height; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        convert_pixels(*row, format, raster->width, raster->levels + y * raster->width, 1);
    }
    jpeg_finish_decompress(jpeg);
    return true;
}

static bool read_or_unwind(Reader *reader, Bytes file, Raster *raster) {
    if (setjmp(reader->unwind))
        return false;
    return read_image(reader, file, raster);
}

bool decode_jpeg(Bytes file, Raster *raster, Problem *problem) {
    Reader reader = {.progress.progress_monitor = check_scan_count, .problem = problem};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.jpeg.client_data = &reader;
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    const bool read = read_or_unwind(&reader, file, raster);
    jpeg_destroy_decompress(&reader.jpeg);
    return read;
}
