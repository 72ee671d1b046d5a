// Ray casting on a distance field.
#pragma once

#include "core/map/distance_field.h"

// Returns the interval of a ray that lies in the first wall: from where it enters an occupied cell
// to where it is in a cell that touches none. Walls that a scanner mapped are thick and irregular,
// and a return may come from anywhere in that interval.
//
// Neither end exceeds `limit`. Everything is in the field's local coordinates, and `direction` is a
// unit vector.
Interval cast_ray(const DistanceField *distance_field, Point from, Point direction, double limit);
