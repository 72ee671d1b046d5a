// An occupancy grid as its author gave it.
#pragma once

#include "core/base/pose.h"

typedef relocd_grid Grid;

// A RELOCD_CELL_* value.
typedef uint8_t Cell;
