// Detects scans that say nothing of where the robot is now.
#pragma once

#include "core/filter/belief.h"

// Adds `travel` metres of odometry to the age of the remembered scans.
void age_scan_digests(BeliefState *state, double travel);

// Copies the scans of `perception` that are neither blocked nor repeated to `usable`, and returns
// their number. Sets the alerts for the others.
size_t select_usable_scans(BeliefState *state, const Perception *perception, Scan *usable);
