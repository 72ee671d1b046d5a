// The envelope in which rosbridge publishes a ROS message: {"op": "publish", "msg": {...}}.
#pragma once

#include "api/json/field.h"

// Returns the `msg` member if `field` is an envelope, and otherwise `field`. Other members than
// rosbridge's are rejected, so that a `mount` beside `msg` is not ignored.
static inline Field unwrap_message(Field field) {
    const Field message = field_get(field, "msg");
    if (!field_is_present(message))
        return field;
    field_expect_object(field, "op id topic type latch queue_size msg");
    return message;
}
