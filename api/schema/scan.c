// Reads sensor_msgs/LaserScan, including the variations that drivers and bridges produce.
#include "api/base/numeric.h"
#include "api/base/text.h"
#include "api/schema/envelope.h"
#include "api/schema/geometry.h"
#include "api/schema/no_return.h"
#include "api/schema/perception.h"

relocd_pose read_mount(Field field, const char *names) {
    relocd_pose mount = {};
    if (!field_is_present(field) || !field_expect_object(field, names))
        return mount;
    mount.x = field_read_number_or(field_get(field, "x"), -MAX_MOUNT_OFFSET_METRES,
                                   MAX_MOUNT_OFFSET_METRES, 0);
    mount.y = field_read_number_or(field_get(field, "y"), -MAX_MOUNT_OFFSET_METRES,
                                   MAX_MOUNT_OFFSET_METRES, 0);
    if (field_is_present(field_get(field, "theta")))
        mount.theta = relocd_wrap_angle(read_angle(field_get(field, "theta")));
    return mount;
}

// Returns NAN for null, and for the strings that represent non-finite numbers.
static double read_range(Field field) {
    if (field.text || field_get_kind(field) != FIELD_STRING)
        return field_read_any_number(field);
    const char *text = field_read_string(field, MAX_NAME_LENGTH);
    if (text_find_word("inf -inf nan .inf -.inf .nan Infinity -Infinity NaN", text) >= 0)
        return NAN;
    if (text_find_word("... \xe2\x80\xa6", text) >= 0)
        field_fail(field, "is '...', so the scan was cut short; print it in full, as `ros2 topic "
                          "echo --full-length` does");
    else
        field_expect(field, FIELD_NUMBER);
    return NAN;
}

// Returns the half-open interval [low, high) of the ranges that count as returns.
static relocd_interval read_limits(Field scan) {
    const Field range_max = field_get(scan, "range_max");
    const double low = read_range(field_get(scan, "range_min"));
    const double high = read_range(range_max);
    const relocd_interval limits = {isfinite(low) ? MAX(low, 0) : 0,
                                    isfinite(high) ? high : INFINITY};
    if (limits.high <= limits.low)
        field_fail(range_max,
                   "is %g, so no beam is valid; set it to the scanner's reach in metres, "
                   "above range_min, or leave it out",
                   limits.high);
    // ROS holds these as 32-bit floats, which bridges print to different lengths.
    return (relocd_interval){limits.low * (1 - 1e-6), limits.high * (1 - 1e-6)};
}

static double read_increment(Field scan, double angle_min, size_t count) {
    const Field given = field_get(scan, "angle_increment");
    const Field angle_max = field_get(scan, "angle_max");
    const double interval_count = (double)(count - 1);
    double increment =
        field_read_number_or(given, -MAX_COORDINATE_METRES, MAX_COORDINATE_METRES, 0);
    if (increment == 0 && field_is_present(angle_max) && count > 1)
        increment = (read_angle(angle_max) - angle_min) / interval_count;
    if (increment == 0 && count > 1)
        field_fail(given, "is missing or 0; give it, or an angle_max that differs from angle_min");
    if (fabs(increment) * interval_count > 1.25 * TAU)
        field_fail(given,
                   "makes a sweep of %g, well over a full turn; give angles in radians, not "
                   "degrees",
                   fabs(increment) * interval_count);
    return increment;
}

static bool is_return(double range, relocd_interval limits) {
    return range > 0 && range >= limits.low && range < limits.high;
}

// Returns the number of beams with a return.
static size_t read_ranges(Field field, relocd_interval limits, double angle_increment,
                          double *ranges, size_t count) {
    Field item = field_get_first(field);
    for (size_t i = 0; i < count; i++, item = field_get_next(item)) {
        ranges[i] = read_range(item);
        if (is_return(ranges[i], limits) && ranges[i] > MAX_BEAM_RANGE_METRES)
            field_fail(item,
                       "is %g m; the limit is %g. Give ranges in metres, and set range_max if "
                       "this value means no return",
                       ranges[i], MAX_BEAM_RANGE_METRES);
    }
    remove_filler_ranges(ranges, count, limits.high, angle_increment);
    size_t return_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_return(ranges[i], limits))
            return_count++;
        else
            ranges[i] = NAN;
    }
    return return_count;
}

// Drivers often fill these fields with arbitrary values, so each is validated only if it is used.
static void read_motion_skew(Field time_increment, Field twist, relocd_scan *scan) {
    if (!field_is_present(twist) || !field_is_present(time_increment))
        return;
    const double seconds = field_read_any_number(time_increment);
    if (seconds == 0)
        return;
    const relocd_pose velocity = read_twist(twist);
    if (velocity.x == 0 && velocity.y == 0 && velocity.theta == 0)
        return;
    const double sweep_seconds = fabs(seconds) * (double)scan->range_count;
    if (!(sweep_seconds <= MAX_SWEEP_SECONDS))
        field_fail(time_increment,
                   "makes a sweep of %g s; the limit is %g. Give the seconds between two beams, or "
                   "0 to leave the scan skewed",
                   sweep_seconds, MAX_SWEEP_SECONDS);
    scan->time_increment = seconds;
    scan->velocity = velocity;
}

// A LaserScan may have members that are not read, so a misplaced one would otherwise be ignored.
static void check_members(Field scan) {
    reject_request_members(scan);
    field_reject_members(scan, "scan scans points observations", "directly inside `perception`");
    field_reject_members(scan, "x y theta upside_down", "inside `mount`");
    field_expect_message(
        scan,
        "angle_min angle_max angle_increment range_min range_max time_increment ranges mount");
}

relocd_scan read_scan(RequestContext *context, Field field, PerceptionOptions options,
                      size_t *return_count) {
    field = unwrap_message(field);
    check_members(field);
    const Field mount = field_get(field, "mount");
    relocd_scan scan = {.mount = read_mount(mount, "x y z theta upside_down")};
    scan.range_count =
        field_count_items(field_get(field, "ranges"), get_min_item_count(options), MAX_BEAMS);
    if (scan.range_count == 0)
        return scan;
    double *ranges = request_allocate(context, scan.range_count, sizeof *ranges);
    if (!ranges)
        return scan;
    scan.ranges = ranges;
    scan.angle_min =
        field_read_number(field_get(field, "angle_min"), -MAX_DISTANCE_METRES, MAX_DISTANCE_METRES);
    scan.angle_increment = read_increment(field, scan.angle_min, scan.range_count);
    *return_count += read_ranges(field_get(field, "ranges"), read_limits(field),
                                 scan.angle_increment, ranges, scan.range_count);
    read_motion_skew(field_get(field, "time_increment"), get_twist(options.odometry), &scan);
    if (field_read_bool_or(field_get(mount, "upside_down"), false)) {
        scan.angle_min = -scan.angle_min;
        scan.angle_increment = -scan.angle_increment;
    }
    return scan;
}
