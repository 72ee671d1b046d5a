#include "api/schema/perception.h"

#include "api/json/number.h"
#include "api/schema/envelope.h"
#include "api/schema/geometry.h"

const char *read_landmark_id(Field field, char *digits) {
    if (field_get_kind(field) == FIELD_NUMBER) {
        *number_print_integer(digits, field_read_integer(field, 0, UINT64_MAX)) = '\0';
        return digits;
    }
    const char *id = field_read_string_or(field, MAX_NAME_LENGTH, "");
    return *id ? id : nullptr;
}

void reject_request_members(Field object) {
    field_reject_members(object,
                         "map maps region prior model odometry delta previous_steps tolerance "
                         "min_probability max_hypotheses count explain forward seed timeout_ms",
                         "beside `perception`");
}

static relocd_perception read_points(RequestContext *context, Field field,
                                     PerceptionOptions options) {
    const size_t count = field_count_items(field, get_min_item_count(options), MAX_BEAMS);
    relocd_point *points = request_allocate(context, count, sizeof *points);
    Field item = field_get_first(field);
    for (size_t i = 0; points && i < count; i++, item = field_get_next(item))
        points[i] = read_point(item, "x y z", MAX_DISTANCE_METRES);
    return (relocd_perception){.point_count = count, .points = points};
}

static relocd_perception read_observations(RequestContext *context, Field field,
                                           PerceptionOptions options) {
    const size_t count = field_count_items(field, get_min_item_count(options), MAX_OBSERVATIONS);
    relocd_observation *observations = request_allocate(context, count, sizeof *observations);
    char (*digits)[NUMBER_CAPACITY] = request_allocate(context, count, sizeof *digits);
    Field item = field_get_first(field);
    for (size_t i = 0; observations && digits && i < count; i++, item = field_get_next(item)) {
        field_expect_object(item, "range bearing id");
        observations[i].range =
            field_read_number(field_get(item, "range"), MIN_SIGMA, MAX_DISTANCE_METRES);
        observations[i].bearing = relocd_wrap_angle(read_angle(field_get(item, "bearing")));
        observations[i].id = read_landmark_id(field_get(item, "id"), digits[i]);
    }
    return (relocd_perception){.observation_count = count, .observations = observations};
}

// `field` is one scan, or an array of them if `is_array`.
static relocd_perception read_scans(RequestContext *context, Field field, bool is_array,
                                    PerceptionOptions options) {
    const size_t count =
        is_array ? field_count_items(field, get_min_item_count(options), MAX_SCANS) : 1;
    relocd_scan *scans = request_allocate(context, count, sizeof *scans);
    size_t return_count = 0;
    Field item = is_array ? field_get_first(field) : field;
    for (size_t i = 0; scans && i < count; i++, item = field_get_next(item))
        scans[i] = read_scan(context, item, options, &return_count);
    if (return_count == 0 && !options.allows_empty)
        field_raise(is_array ? field : field_get(unwrap_message(field), "ranges"),
                    (ErrorCode){422, "no_valid_beam"},
                    "has no valid beam: every range is null, zero, or outside range_min and "
                    "range_max. Check the scanner, and that all three are in metres");
    return (relocd_perception){.scan_count = count, .scans = scans};
}

relocd_perception read_perception(RequestContext *context, Field field, PerceptionOptions options) {
    static const char kinds[] = "scan scans points observations";
    enum { SCAN, SCANS, POINTS, OBSERVATIONS };
    if (options.allows_empty && !field_is_present(field))
        return (relocd_perception){};
    if (field_is_present(field_get(field, "ranges")))
        field_fail(field, "is a bare LaserScan; send it as {\"scan\": ...}");
    if (field_is_present(field_get(field, "msg")))
        field_fail(field, "is a rosbridge envelope; send its `msg` as {\"scan\": ...}");
    reject_request_members(field);
    field_expect_object(field, kinds);
    if (options.allows_empty && !field_has_members(field))
        return (relocd_perception){};
    Field member = field;
    const int kind = field_select_one(field, kinds, &member);
    if (kind == SCAN || kind == SCANS)
        return read_scans(context, member, kind == SCANS, options);
    if (kind == POINTS)
        return read_points(context, member, options);
    return kind == OBSERVATIONS ? read_observations(context, member, options)
                                : (relocd_perception){};
}
