// MRPT's Monte Carlo localization behind a C interface, as a peer to time.
#pragma once

#include "core/map/grid.h"
#include "core/model/perception.h"

typedef struct MrptFilter MrptFilter;

// The grid's origin must have no yaw. Free the filter with mrpt_filter_destroy.
MrptFilter *mrpt_filter_create(const Grid *grid, Pose start, size_t particles);
void mrpt_filter_destroy(MrptFilter *filter);

// Moves, weighs by every beam, resamples, and returns the estimate. The scan must be centred on the
// robot's x axis.
Pose mrpt_filter_update(MrptFilter *filter, Pose delta, const Scan *scan);
