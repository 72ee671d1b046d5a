// The client's timestamp on an update, which the response echoes.
#pragma once

#include "api/base/buffer.h"
#include "api/json/field.h"

// A stamp is a number, a string, or a ROS time: an object of numbers.
void check_stamp(Field stamp);

// Writes `stamp`, if it is present, with all of its original digits.
void write_stamp(Buffer *out, Field stamp);
