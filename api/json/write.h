// Writes JSON directly into a buffer, and inserts the commas. `key` is nullptr in an array and at
// the top level; otherwise it must be trusted text, because it is not escaped.
#pragma once

#include "api/base/buffer.h"
#include "core/relocd.h"

#include <stdint.h>

void json_begin_object(Buffer *out, const char *key);
void json_end_object(Buffer *out);
void json_begin_array(Buffer *out, const char *key);
void json_end_array(Buffer *out);

// `text` is JSON already.
void json_write_raw(Buffer *out, const char *key, const char *text);
void json_write_null(Buffer *out, const char *key);
void json_write_bool(Buffer *out, const char *key, bool value);
void json_write_integer(Buffer *out, const char *key, uint64_t value);

// Writes null if `text` is nullptr. Invalid UTF-8 becomes U+FFFD.
void json_write_string(Buffer *out, const char *key, const char *text);

// A non-finite `value` is written as null.
void json_write_number(Buffer *out, const char *key, double value); // nine significant digits
void json_write_exact(Buffer *out, const char *key,
                      double value);                                // round-trips exactly; slow
void json_write_metres(Buffer *out, const char *key, double value); // to the micrometre
void json_write_angle(Buffer *out, const char *key,
                      double value); // to the microradian, in [-pi, pi]

void json_write_pose(Buffer *out, const char *key, relocd_pose pose);
void json_write_covariance(Buffer *out, const char *key, const relocd_covariance *covariance);

// An array of [x, y, theta] rows, and an array of json_write_number values.
void json_write_poses(Buffer *out, const char *key, const relocd_pose *poses, size_t count);
void json_write_numbers(Buffer *out, const char *key, const double *values, size_t count);
