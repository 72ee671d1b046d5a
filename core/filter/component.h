// One mode of a belief: a Kalman filter over the pose and the odometry calibration.
#pragma once

#include "core/model/motion.h"

typedef relocd_component Component;

// Returns a component at `pose` with uncalibrated odometry. It has no id, weight or particles.
Component component_create(const MotionConfig *motion, const Gaussian *pose);

// Returns the marginal distribution of the pose.
Gaussian component_get_gaussian(const Component *component);

Covariance component_get_covariance(const Component *component);

// Returns `step`, a distribution of motion, with its mean corrected by the calibration.
Gaussian component_calibrate_step(const Component *component, Gaussian step);

// Applies `step`, whose mean is the motion that odometry reported.
void component_predict(Component *component, const MotionConfig *motion, const Gaussian *step);

// Sets the marginal distribution of the pose to `posterior`, and conditions the calibration on it.
// `unobserved` is (0, 0), or a unit vector along which the measurement has no information. The
// position along it and the scale then keep their means and variances (a Schmidt-Kalman update).
// Only the fraction `gain` of the change is applied.
void component_condition(Component *component, const Gaussian *posterior, Point unobserved,
                         double gain);

// Replaces the pose p by pose_compose(transform, p).
void component_transform(Component *component, Pose transform);
