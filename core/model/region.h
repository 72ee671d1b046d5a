// A set of poses: a rectangle, a disc and an arc of headings, intersected.
#pragma once

#include "core/base/pose.h"

typedef relocd_region Region;

static inline bool region_contains(const Region *region, Pose pose) {
    const double arc = interval_length(region->theta);
    return pose.x >= region->x.low && pose.x <= region->x.high && pose.y >= region->y.low &&
           pose.y <= region->y.high &&
           square(pose.x - region->centre.x) + square(pose.y - region->centre.y) <=
               square(region->radius) &&
           (arc >= TAU || fabs(angle_wrap(pose.theta - interval_middle(region->theta))) <= arc / 2);
}
