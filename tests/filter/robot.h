// A simulated robot with drifting odometry and a scanner.
#pragma once

#include "core/map/map.h"
#include "tests/support/worlds.h"

constexpr int ROBOT_MAX_BEAMS = 360;

typedef struct {
    const Map *map;
    ScannerConfig scanner;
    double occluded_fraction; // of the beams that people block
    Pose unreported_mount;    // of the scanner, which its scans do not state
    double odometry_scale;    // of the distances that odometry reports
    double odometry_sigma;    // after a metre or a radian, in metres and radians
    Pose truth, odometry;
    Random random;
    double ranges[ROBOT_MAX_BEAMS];
    Scan scan;
    Observation observations[ROBOT_MAX_BEAMS];
    Perception perception; // the last one
} Robot;

// Stands a robot at a random free pose of a grid, or amid the landmarks.
void robot_init(Robot *robot, const Map *map, uint64_t seed);

// Moves it by `delta`, which its odometry reports with errors.
void robot_move(Robot *robot, Pose delta);

// Drives `metres` ahead, or turns as many radians (half of one at most) if the way is blocked.
void robot_wander(Robot *robot, double metres);

// The perception belongs to the robot, until it looks again. nullptr if it sees nothing.
const Perception *robot_perceive(Robot *robot);
