// Readers for a request's perception. scan.c reads the scans.
#pragma once

#include "api/request/context.h"
#include "core/relocd.h"

// A zeroed PerceptionOptions requires a valid measurement, and deskews nothing.
typedef struct {
    Field odometry;    // at the perception; its twist, if any, deskews scans with a time_increment
    bool allows_empty; // the perception may be absent, or have no valid measurement
} PerceptionOptions;

// The arrays of the result are valid until the request ends.
relocd_perception read_perception(RequestContext *context, Field field, PerceptionOptions options);

// Reads a sensor_msgs/LaserScan with its mount. Beams without a return become NAN, and the number
// of the others is added to `*return_count`.
relocd_scan read_scan(RequestContext *context, Field field, PerceptionOptions options,
                      size_t *return_count);

// Reads the x, y and theta members of a scanner's mount, each 0 if absent.
relocd_pose read_mount(Field field, const char *names);

// Reads a string, or an integer that it prints into the NUMBER_CAPACITY bytes of `digits`. Returns
// nullptr if `field` is absent or empty.
const char *read_landmark_id(Field field, char *digits);

// Rejects the members of a request that are misplaced in `object`, a perception or a scan.
void reject_request_members(Field object);

// Returns the fewest items that an array of measurements may have.
static inline size_t get_min_item_count(PerceptionOptions options) {
    return options.allows_empty ? 0 : 1;
}
