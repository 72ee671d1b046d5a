// Reading the value of a field.
#include "api/base/limits.h"
#include "api/base/text.h"
#include "api/json/field.h"
#include "api/json/number.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double field_read_any_number(Field field) {
    if (field.text && *field.text != '[')
        return number_parse(&field.text);
    if (field_is_present(field))
        field_expect(field, FIELD_NUMBER);
    return NAN;
}

double field_read_number(Field field, double low, double high) {
    if (!field_expect(field, FIELD_NUMBER))
        return low;
    const double value = field_read_any_number(field);
    if (value >= low && value <= high)
        return value;
    field_fail(field, "must be from %g to %g, not %g", low, high, value);
    return low;
}

double field_read_number_or(Field field, double low, double high, double default_value) {
    return field_is_present(field) ? field_read_number(field, low, high) : default_value;
}

static bool parse_integer(const char *text, uint64_t *value) {
    const char *end = text;
    const double number = number_parse(&end);
    if (text + strspn(text, "0123456789") == end) {
        errno = 0;
        *value = strtoull(text, nullptr, 10);
        return errno == 0;
    }
    if (!(number >= 0 && number <= 0x1p53 && number == floor(number)))
        return false;
    *value = (uint64_t)number;
    return true;
}

uint64_t field_read_integer(Field field, uint64_t low, uint64_t high) {
    if (!field_expect(field, FIELD_NUMBER))
        return low;
    uint64_t value = 0;
    if (parse_integer(field.text, &value) && value >= low && value <= high)
        return value;
    field_fail(field, "must be a whole number from %" PRIu64 " to %" PRIu64, low, high);
    return low;
}

uint64_t field_read_integer_or(Field field, uint64_t low, uint64_t high, uint64_t default_value) {
    return field_is_present(field) ? field_read_integer(field, low, high) : default_value;
}

bool field_read_numbers(Field array, double limit, double *values, size_t count) {
    memset(values, 0, count * sizeof *values);
    if (!field_count_items(array, count, count))
        return field_is_ok(array);
    Field item = field_get_first(array);
    for (size_t i = 0; i < count; i++, item = field_get_next(item))
        values[i] = field_read_number(item, -limit, limit);
    return field_is_ok(array);
}

bool field_read_bool_or(Field field, bool default_value) {
    if (!field_is_present(field) || !field_expect(field, FIELD_BOOL))
        return default_value;
    return cJSON_IsTrue(field.node);
}

const char *field_read_string(Field field, size_t limit) {
    if (!field_expect(field, FIELD_STRING))
        return "";
    if (strlen(field.node->valuestring) <= limit)
        return field.node->valuestring;
    field_fail(field, "is too long; the limit is %zu bytes", limit);
    return "";
}

const char *field_read_string_or(Field field, size_t limit, const char *default_value) {
    return field_is_present(field) ? field_read_string(field, limit) : default_value;
}

int field_read_choice_or(Field field, const char *names, int default_value) {
    if (!field_is_present(field))
        return default_value;
    const char *given = field_read_string(field, MAX_NAME_LENGTH);
    const int index = text_find_word(names, given);
    if (index >= 0)
        return index;
    field_fail(field, "cannot be '%s'; choose one of: %s", given, names);
    return default_value;
}
