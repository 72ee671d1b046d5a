// Measurements and the sensor model's parameters.
#pragma once

#include "core/base/pose.h"

typedef relocd_scan Scan;
typedef relocd_observation Observation;
typedef relocd_perception Perception;
typedef relocd_model_config ModelConfig;
typedef relocd_measurement_class MeasurementClass;

// Returns the fractional index of the beam that points towards `local`, a point in the scanner's
// frame. It is at least 0, and exceeds the last index outside the field of view.
static inline double scan_find_beam(const Scan *scan, Point local) {
    const double swept =
        copysign(1, scan->angle_increment) * (atan2(local.y, local.x) - scan->angle_min);
    return max_double(swept - TAU * floor(swept / TAU), 0) / fabs(scan->angle_increment);
}

// Returns `parameter` of a ModelConfig, or `default_value` if it is not set.
static inline double get_parameter_or(double parameter, double default_value) {
    return isnan(parameter) ? default_value : parameter;
}
