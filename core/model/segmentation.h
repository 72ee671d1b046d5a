// Labels the returns of a scan that are likely to be on small or movable objects.
#pragma once

#include "core/model/ray.h"

// Sets `starts_segment`, `is_foreground` and `is_irregular` of one scan's `count` returns, whose
// beams are `angle_increment` > 0 radians apart.
void label_segments(Ray *rays, size_t count, double angle_increment);
