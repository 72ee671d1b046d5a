// Compares scans with an earlier one, without the map. This tells a fault of odometry or a
// kidnapping, which break the sequence of scans, from an error in the map, which does not.
#pragma once

#include "core/filter/update_context.h"

typedef relocd_reference_scan ReferenceScan;

// Makes the scans of `update` the reference. `pose` is that of the robot on the map.
void reference_scan_set(ReferenceScan *reference, const UpdateContext *update, Pose pose);

typedef struct {
    double visible_count; // of the reference's points that the scans have a return towards
    double agreement_count;
} ScanAgreement;

// Compares the reference with the scans of `perception`, if the robot has moved by `motion` since.
ScanAgreement reference_scan_compare(const ReferenceScan *reference, const Perception *perception,
                                     Pose motion);

typedef enum { MOTION_UNKNOWN, MOTION_ABSENT, MOTION_PRESENT } MotionTest;

// Tests whether the scans show any motion since the reference, where its `odometry_motion` would.
MotionTest reference_scan_test_motion(const ReferenceScan *reference, const Perception *perception);
