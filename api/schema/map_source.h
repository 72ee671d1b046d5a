// Maps in JSON: landmarks, and nav_msgs/OccupancyGrid.
#pragma once

#include "api/json/field.h"
#include "api/maps/source.h"

// Reads {"landmarks": ...}, {"grid": ...} or a bare OccupancyGrid into `source`, which the caller
// frees even on failure.
bool read_map_source(MapSource *source, Field map);
