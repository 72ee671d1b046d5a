#include "api/image/decode.h"

#include "api/image/decoders.h"

#include <string.h>

static bool starts_with(Bytes file, const char *magic) {
    return file.size >= strlen(magic) && memcmp(file.data, magic, strlen(magic)) == 0;
}

bool raster_decode(Bytes file, Raster *raster, Problem *problem) {
    *raster = (Raster){};
    if (starts_with(file, "\x89PNG"))
        return decode_png(file, raster, problem);
    if (starts_with(file, "BM"))
        return decode_bmp(file, raster, problem);
    if (starts_with(file, "P2") || starts_with(file, "P3") || starts_with(file, "P5") ||
        starts_with(file, "P6"))
        return decode_pnm(file, raster, problem);
    if (starts_with(file, "\xff\xd8"))
        return decode_jpeg(file, raster, problem);
    return raster_reject(problem, "its format is not known");
}
