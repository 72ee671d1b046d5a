// Decodes an uploaded image in any supported format.
#pragma once

#include "api/image/raster.h"

// Detects PNG, JPEG, PGM, PPM or BMP from the signature of `file`. The caller frees
// `raster->levels`, even on failure.
bool raster_decode(Bytes file, Raster *raster, Problem *problem);
