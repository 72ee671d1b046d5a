// cmocka, after the headers that it needs.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>

// cmocka compares only floats, and takes NaN as equal to anything.
static inline void check_close(double value, double expected, double margin, const char *what,
                               int line) {
    if (!(fabs(value - expected) <= margin))
        fail_msg("line %d: %s is %.9g, not within %g of %.9g", line, what, value, margin, expected);
}

#define assert_close(value, expected, margin) check_close(value, expected, margin, #value, __LINE__)

static inline void check_comparison(bool holds, double left, double right, const char *expression,
                                    int line) {
    if (!holds)
        fail_msg("line %d: %s is false for %.9g and %.9g", line, expression, left, right);
}

// Unlike assert_true, it prints both operands. It evaluates each once.
#define assert_compare(left, operator, right)                                                      \
    do {                                                                                           \
        const double left_value = (double)(left);                                                  \
        const double right_value = (double)(right);                                                \
        check_comparison(left_value operator right_value, left_value, right_value,                 \
                         #left " " #operator" " #right, __LINE__);                                 \
    } while (false)

#define assert_ok(status) assert_int_equal(status, RELOCD_OK)
