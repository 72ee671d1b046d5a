// Detects odometry that restarts, advances while the robot is stuck, or disagrees with the track.
#pragma once

#include "core/filter/update_context.h"

// Sets `update->step` and `update->has_moved` from the odometry or the delta of `request`. Adds the
// motion to the remembered scans' age, so it precedes select_usable_scans.
void read_motion(UpdateContext *update, const BeliefUpdate *request);

// Cancels the motion while the scans show that the robot is stuck, and makes up for it afterwards.
void check_stall(UpdateContext *update);

// Records the `motion` that was tracked in this update, and sets the alert on its disagreement with
// odometry. `pose` is the robot's on the map.
void record_tracked_motion(UpdateContext *update, Pose motion, Pose pose);

// Returns whether the perception contradicts the reference scan, given the tracked `motion`.
bool is_scan_discontinuous(const UpdateContext *update, Pose motion);

// Returns whether a motion of `delta` is too large to follow the previous one.
bool is_jump_possible(const BeliefState *state, Pose delta);
