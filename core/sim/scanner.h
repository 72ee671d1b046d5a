// Simulated laser scans and landmark observations.
#pragma once

#include "core/base/random.h"
#include "core/map/map.h"
#include "core/model/perception.h"

typedef relocd_scanner_config ScannerConfig;

// Metres along `ray` to the face of the first occupied cell, or NAN if there is none in range.
double sim_cast(const Grid *grid, Pose ray, double range_max);

// Returns the scan from a robot at `pose`. It borrows `ranges`, which has capacity
// `config->beam_count`.
Scan sim_scan(const Grid *grid, Pose pose, const ScannerConfig *config, Random *random,
              double *ranges);

// Writes an observation, in the robot frame, of each landmark in the scanner's range and field of
// view, and returns their number. `observations` has capacity `count`, and borrows the landmarks'
// ids.
size_t sim_observations(const Landmark *landmarks, size_t count, Pose pose,
                        const ScannerConfig *config, Random *random, Observation *observations);
