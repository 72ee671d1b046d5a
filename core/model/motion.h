// The distribution of a robot's true motion, given its odometry.
#pragma once

#include "core/base/gaussian.h"
#include "core/base/isa.h"

#include <stddef.h>

typedef relocd_motion_config MotionConfig;

MotionConfig get_default_motion_config(void);

// Returns the distribution of the true motion in the robot frame, given the reported `delta`.
Gaussian motion_step(const MotionConfig *motion, Pose delta);

// The same, for the rare step on which a wheel slips or the robot is pushed.
Gaussian motion_slip(const MotionConfig *motion, Pose delta);

// Moves each pose by its own draw from `step`. The two arrays must not overlap.
KERNEL_DECLARE(void, motion_move,
               (const Gaussian *step, const Pose *from, Pose *to, size_t count, Random *random));
