// One decoder for each format. `file` must start with the signature of that format.
#pragma once

#include "api/image/raster.h"

bool decode_png(Bytes file, Raster *raster, Problem *problem);
bool decode_pnm(Bytes file, Raster *raster, Problem *problem);
bool decode_bmp(Bytes file, Raster *raster, Problem *problem);
bool decode_jpeg(Bytes file, Raster *raster, Problem *problem);
