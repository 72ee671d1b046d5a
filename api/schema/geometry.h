// Points, poses, covariances and regions in a request.
#pragma once

#include "api/json/field.h"
#include "core/relocd.h"

// Reads [x, y], or an object with x and y whose members are among `names`, each within `limit`.
// If `names` has z, [x, y, z] is accepted too. z is ignored.
relocd_point read_point(Field field, const char *names, double limit);

// Reads radians without wrapping them. Rejects a magnitude above MAX_ANGLE_RADIANS.
double read_angle(Field field);

// Reads {"x", "y", "theta"}, [x, y, theta], a VDA 5050 position, an Open-RMF location, or a ROS
// Pose or Transform, bare or nested as in PoseStamped, Odometry and TransformStamped. Wraps the
// heading.
relocd_pose read_pose(Field field);

// Reads the map's name in a VDA 5050 position or an Open-RMF location. Returns "" if it has none.
const char *read_pose_map_name(Field pose);

// Returns the geometry_msgs/Twist in `odometry`, which is absent unless that is a
// nav_msgs/Odometry.
Field get_twist(Field odometry);

// Reads a geometry_msgs/Twist as the rates of x, y and theta in the robot frame.
relocd_pose read_twist(Field twist);

// Reads the `covariance` member of `object`, or else that of a ROS message in its `pose`. Returns
// false if there is neither.
bool read_pose_covariance(Field object, relocd_covariance *covariance);

// Reads the `pose` and `covariance` members of `object`. The default covariance is Nav2's for an
// initial pose: 0.5 m and 15 degrees. It also replaces a variance of 0.
bool read_gaussian(Field object, relocd_gaussian *gaussian);

// Returns the unbounded region if `field` is absent.
relocd_region read_region(Field field);
