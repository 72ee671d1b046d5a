// The response members that localization and beliefs share.
#pragma once

#include "api/base/buffer.h"
#include "api/maps/cache.h"
#include "core/relocd.h"

typedef struct {
    relocd_localization_status localization_status;
    double probability, off_map_probability;
    const relocd_hypothesis *best;       // nullptr for a null map, pose and covariance
    const relocd_hypothesis *hypotheses; // best first
    size_t hypothesis_count;
    const MapReference *maps; // indexed by `map_index`; only id and revision are read
} PoseEstimate;

// Returns static text.
const char *get_status_name(relocd_localization_status localization_status);

// Writes the members from `status` to `hypotheses` into an open object.
void write_pose_estimate(Buffer *out, const PoseEstimate *estimate);
