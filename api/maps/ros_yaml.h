// The YAML file of a ROS map_server map. The path in its `image` key is never opened.
#pragma once

#include "api/base/bytes.h"
#include "api/base/limits.h"
#include "api/base/problem.h"
#include "core/relocd.h"

#include <math.h>

typedef enum { MODE_TRINARY, MODE_SCALE, MODE_RAW } MapMode;

typedef struct {
    char image_name[MAX_FILE_NAME_BYTES]; // `image` without its directory; "" if absent
    double resolution;
    relocd_pose origin;
    bool negate;
    MapMode mode;
    double occupied_thresh, free_thresh;
    bool defaults_used; // for `negate` or a threshold
} RosMapMetadata;

bool parse_ros_yaml(Bytes yaml, RosMapMetadata *metadata, Problem *problem);

// Converts `brightness`, from 0 to 1, to occupancy. A result above 1 means unknown.
static inline double compute_occupancy(const RosMapMetadata *metadata, double brightness) {
    if (metadata->mode == MODE_RAW)
        return round(brightness * 255) / 100;
    return metadata->negate ? brightness : 1 - brightness;
}
