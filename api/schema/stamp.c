#include "api/schema/stamp.h"

#include "api/base/limits.h"
#include "api/json/number.h"
#include "api/json/write.h"

#include <float.h>

constexpr char TIME_MEMBERS[] = "sec nanosec secs nsecs";

void check_stamp(Field stamp) {
    const FieldKind kind = field_get_kind(stamp);
    if (kind == FIELD_NUMBER) {
        field_read_number(stamp, -DBL_MAX, DBL_MAX);
    } else if (kind == FIELD_STRING) {
        field_read_string(stamp, MAX_NAME_LENGTH);
    } else if (kind == FIELD_OBJECT) {
        field_expect_object(stamp, TIME_MEMBERS);
        for (Field member = field_get_first(stamp); member.node; member = field_get_next(member))
            field_read_number(member, -DBL_MAX, DBL_MAX);
    } else if (kind != FIELD_ABSENT) {
        field_fail(stamp, "must be a number, a string or a ROS time");
    }
}

static void copy_number(Buffer *out, const char *key, Field number) {
    json_write_raw(out, key, "");
    buffer_append(out, number.text, (size_t)(number_skip(number.text) - number.text));
}

void write_stamp(Buffer *out, Field stamp) {
    const FieldKind kind = field_get_kind(stamp);
    if (kind == FIELD_NUMBER) {
        copy_number(out, "stamp", stamp);
    } else if (kind == FIELD_STRING) {
        json_write_string(out, "stamp", field_read_string(stamp, MAX_NAME_LENGTH));
    } else if (kind == FIELD_OBJECT) {
        json_begin_object(out, "stamp");
        // The names are among TIME_MEMBERS, so they need no escaping.
        for (Field member = field_get_first(stamp); member.node; member = field_get_next(member))
            copy_number(out, member.node->string, member);
        json_end_object(out);
    }
}
