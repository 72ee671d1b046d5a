#include "api/json/write.h"

#include "api/base/numeric.h"
#include "api/base/text.h"
#include "api/json/number.h"

#include <stdio.h>
#include <string.h>

// Writes the comma and `key`. Returns the address for a value of `capacity` bytes, or nullptr.
static char *begin_value(Buffer *out, const char *key, size_t capacity) {
    const size_t length = key ? strlen(key) : 0;
    char *at = buffer_reserve(out, length + 4 + capacity);
    if (!at)
        return nullptr;
    if (out->size > 0 && at[-1] != '{' && at[-1] != '[')
        *at++ = ',';
    if (key) {
        *at++ = '"';
        at = stpcpy(at, key);
        *at++ = '"';
        *at++ = ':';
    }
    return at;
}

static void end_value(Buffer *out, const char *end) {
    out->size = (size_t)(end - out->data);
}

void json_write_raw(Buffer *out, const char *key, const char *text) {
    char *at = begin_value(out, key, strlen(text) + 1);
    if (at)
        end_value(out, stpcpy(at, text));
}

void json_begin_object(Buffer *out, const char *key) {
    json_write_raw(out, key, "{");
}

void json_end_object(Buffer *out) {
    buffer_append_text(out, "}");
}

void json_begin_array(Buffer *out, const char *key) {
    json_write_raw(out, key, "[");
}

void json_end_array(Buffer *out) {
    buffer_append_text(out, "]");
}

void json_write_null(Buffer *out, const char *key) {
    json_write_raw(out, key, "null");
}

void json_write_bool(Buffer *out, const char *key, bool value) {
    json_write_raw(out, key, value ? "true" : "false");
}

void json_write_integer(Buffer *out, const char *key, uint64_t value) {
    char *at = begin_value(out, key, NUMBER_CAPACITY);
    if (at)
        end_value(out, number_print_integer(at, value));
}

void json_write_string(Buffer *out, const char *key, const char *text) {
    constexpr int ESCAPE_LENGTH = 6;
    if (!text) {
        json_write_null(out, key);
        return;
    }
    char *at = begin_value(out, key, ESCAPE_LENGTH * strlen(text) + 2);
    if (!at)
        return;
    *at++ = '"';
    while (*text) {
        const size_t length = text_get_utf8_length(text);
        const unsigned code = length ? (unsigned char)*text : 0xfffdU;
        if (length == 0 || code < ' ') {
            at += snprintf(at, ESCAPE_LENGTH + 1, "\\u%04x", code);
            text++;
            continue;
        }
        if (code == '"' || code == '\\')
            *at++ = '\\';
        for (size_t i = 0; i < length; i++)
            *at++ = *text++;
    }
    *at++ = '"';
    end_value(out, at);
}

static void write_double(Buffer *out, const char *key, double value,
                         char *(*print)(char *at, double value)) {
    char *at = begin_value(out, key, NUMBER_CAPACITY);
    if (at)
        end_value(out, print(at, value));
}

void json_write_number(Buffer *out, const char *key, double value) {
    write_double(out, key, value, number_print_significant);
}

void json_write_exact(Buffer *out, const char *key, double value) {
    write_double(out, key, value, number_print_exact);
}

void json_write_metres(Buffer *out, const char *key, double value) {
    write_double(out, key, value, number_print_micro);
}

static char *print_angle(char *at, double angle) {
    // Pi itself would round up to 3.141593, which is out of range.
    const double largest = 3.141592;
    return number_print_micro(
        at, isfinite(angle) ? clamp(relocd_wrap_angle(angle), -largest, largest) : angle);
}

void json_write_angle(Buffer *out, const char *key, double value) {
    write_double(out, key, value, print_angle);
}

void json_write_pose(Buffer *out, const char *key, relocd_pose pose) {
    json_begin_object(out, key);
    json_write_metres(out, "x", pose.x);
    json_write_metres(out, "y", pose.y);
    json_write_angle(out, "theta", pose.theta);
    json_end_object(out);
}

void json_write_covariance(Buffer *out, const char *key, const relocd_covariance *covariance) {
    json_begin_array(out, key);
    for (int row = 0; row < 3; row++)
        json_write_numbers(out, nullptr, covariance->at[row], 3);
    json_end_array(out);
}

void json_write_poses(Buffer *out, const char *key, const relocd_pose *poses, size_t count) {
    json_begin_array(out, key);
    for (size_t i = 0; i < count; i++) {
        char *at = begin_value(out, nullptr, 3 * (size_t)NUMBER_CAPACITY + 4);
        if (!at)
            return;
        *at++ = '[';
        at = number_print_micro(at, poses[i].x);
        *at++ = ',';
        at = number_print_micro(at, poses[i].y);
        *at++ = ',';
        at = print_angle(at, poses[i].theta);
        *at++ = ']';
        end_value(out, at);
    }
    json_end_array(out);
}

void json_write_numbers(Buffer *out, const char *key, const double *values, size_t count) {
    json_begin_array(out, key);
    for (size_t i = 0; i < count; i++)
        json_write_number(out, nullptr, values[i]);
    json_end_array(out);
}
