// A cursor for reading a JSON document.
//
// A field has its position, so every problem gets a JSON pointer. After a problem, reads return
// placeholder values; check once, before the results are used. A member that is null counts as
// absent. Reading an absent field raises "is required", except with the *_or functions.
#pragma once

#include "api/json/document.h"

typedef struct {
    const Document *document;
    const cJSON *node;
    const char *text;    // the source of a number or of an array of numbers
    const char *missing; // if not nullptr, `node` has no member of this name
} Field;

typedef enum {
    FIELD_ABSENT,
    FIELD_BOOL,
    FIELD_NUMBER,
    FIELD_STRING,
    FIELD_ARRAY,
    FIELD_OBJECT
} FieldKind;

Field field_get_root(const Document *document);
Field field_get(Field object, const char *name);
FieldKind field_get_kind(Field field);

static inline bool field_is_present(Field field) {
    return field_get_kind(field) != FIELD_ABSENT;
}

// Returns whether no problem has been raised for the document.
static inline bool field_is_ok(Field field) {
    return !problem_is_raised(field.document->problem);
}

// Raises a problem whose detail is the field's name and then this text, as in "must be positive".
// Both return false. field_fail raises ERROR_INVALID.
PRINTF_LIKE(3, 4) bool field_raise(Field field, ErrorCode error, const char *format, ...);
#define field_fail(field, ...) field_raise(field, ERROR_INVALID, __VA_ARGS__)

// Raises a problem unless `field` is of `kind`. Returns false after any problem.
bool field_expect(Field field, FieldKind kind);

// Expects an object whose members are among `names`, such as "x y theta", each at most once.
bool field_expect_object(Field field, const char *names);

// For another system's message: also allows other members, unless they resemble one of `names`.
bool field_expect_message(Field field, const char *names);

// Returns whether `object` has a member that is not null.
bool field_has_members(Field object);

// Rejects any member among `names` as misplaced. `location` completes "belongs", as in "inside
// `a`".
void field_reject_members(Field object, const char *names, const char *location);

// Expects `object` to have exactly one of `names`. Sets `member` and returns its index, or -1.
int field_select_one(Field object, const char *names, Field *member);

// Expects an array of `low` to `high` items. Returns their count, or 0 on failure.
size_t field_count_items(Field array, size_t low, size_t high);

// These iterate over an array, for at most field_count_items() items.
Field field_get_first(Field array);
Field field_get_next(Field item);

// Expects a finite number from `low` to `high`.
double field_read_number(Field field, double low, double high);
double field_read_number_or(Field field, double low, double high, double default_value);

// Accepts non-finite numbers. Returns NAN if `field` is absent.
double field_read_any_number(Field field);

// Exact over the whole range. Also accepts integers written as 100.0 or 1e2.
uint64_t field_read_integer(Field field, uint64_t low, uint64_t high);
uint64_t field_read_integer_or(Field field, uint64_t low, uint64_t high, uint64_t default_value);

// Expects an array of exactly `count` numbers, each of magnitude at most `limit`.
bool field_read_numbers(Field array, double limit, double *values, size_t count);

bool field_read_bool_or(Field field, bool default_value);

// Expects at most `limit` bytes. The result is owned by the document, and is "" on failure.
const char *field_read_string(Field field, size_t limit);
const char *field_read_string_or(Field field, size_t limit, const char *default_value);

// Returns the index of the string in `names`, such as "importance rejection".
int field_read_choice_or(Field field, const char *names, int default_value);
