#include "api/image/decode.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Raster raster;
    Problem problem = {};
    const bool read = raster_decode((Bytes){.data = data, .size = size}, &raster, &problem);
    REQUIRE(read != problem_is_raised(&problem));
    for (size_t i = 0; read && i < raster.width * raster.height; i++)
        REQUIRE(raster.levels[i] < RASTER_LEVELS);
    free(raster.levels);
    return 0;
}
