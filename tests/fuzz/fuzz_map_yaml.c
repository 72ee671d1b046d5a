#include "api/maps/ros_yaml.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    RosMapMetadata settings = {};
    Problem problem = {};
    const bool read = parse_ros_yaml((Bytes){.data = data, .size = size}, &settings, &problem);
    REQUIRE(read != problem_is_raised(&problem));
    REQUIRE(!read || (settings.resolution > 0 && isfinite(settings.origin.x + settings.origin.y) &&
                      settings.free_thresh <= settings.occupied_thresh));
    return 0;
}
