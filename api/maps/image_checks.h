// Detects map images whose walls the YAML's settings do not classify as occupied.
#pragma once

#include "api/image/raster.h"
#include "api/maps/ros_yaml.h"
#include "api/maps/source.h"

// Adds a warning to `source` if `raster` looks inverted, or if its walls are below
// `occupied_thresh`. `cell_by_level` has RASTER_LEVELS entries.
void check_map_image(MapSource *source, const RosMapMetadata *metadata, const Raster *raster,
                     const uint8_t *cell_by_level);
