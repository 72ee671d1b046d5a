#include "api/maps/source.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    MapSource source = {};
    Problem problem = {};
    const bool read = decode_map_record(&source, (Bytes){.data = data, .size = size}, &problem);
    REQUIRE(read != problem_is_raised(&problem));
    // A few bytes can describe a huge grid, which would only slow the fuzzer down.
    if (read && source.grid.width * source.grid.height < 100000) {
        relocd_map *map = map_source_create_map(&source, "", &problem);
        relocd_map_destroy(map);
    }
    map_source_free(&source);
    return 0;
}
