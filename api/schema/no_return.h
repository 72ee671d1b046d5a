// Detects the ranges that some drivers and simulators write just under range_max for no return.
#pragma once

#include <stddef.h>

// Replaces those ranges with NAN. `ranges` are as the request has them, including any at or above
// `range_max`, which is the smallest range that is not a return. A scan without evidence of such
// filler values is unchanged.
void remove_filler_ranges(double *ranges, size_t count, double range_max, double angle_increment);
