// The fast number reader and writers, against the C library.
#include "api/base/numeric.h"
#include "api/json/number.h"
#include "api/json/write.h"
#include "core/base/random.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>

static double draw_log_uniform(Random *random, double lowest_power, double highest_power) {
    return random_between(random, -1, 1) *
           pow(10, random_between(random, lowest_power, highest_power));
}

static double round_trip(char *(*print)(char *, double), double value) {
    char text[NUMBER_CAPACITY + 1];
    char *end = print(text, value);
    *end = '\0';
    assert_ptr_equal(number_skip(text), end);
    return strtod(text, nullptr);
}

static void test_parse_matches_strtod(void **state) {
    (void)state;
    Random random = random_seeded(1);
    for (int i = 0; i < 50000; i++) {
        char text[64];
        const double value = draw_log_uniform(&random, -8, 12);
        const int length = i % 5 ? snprintf(text, sizeof text, "%.*f", i % 19, value)
                                 : snprintf(text, sizeof text, "%.*e", i % 19, value);
        const char *at = text;
        assert_ptr_equal(number_skip(text), text + length);
        assert_close(number_parse(&at), strtod(text, nullptr), 0);
        assert_ptr_equal(at, text + length);
    }
}

static void test_skip_rejects_non_numbers(void **state) {
    (void)state;
    static const char *const others[] = {"",   "-",   "+1", ".5",  "1.",
                                         "1e", "1e+", "01", "nan", "Inf"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_null(number_skip(others[i]));
}

static void test_print_keeps_precision(void **state) {
    (void)state;
    Random random = random_seeded(2);
    for (int i = 0; i < 20000; i++) {
        const double metres = draw_log_uniform(&random, -8, 8);
        assert_close(round_trip(number_print_micro, metres), metres, 5.2e-7);
        const double value = i % 2 ? draw_log_uniform(&random, -305, 305) : metres;
        assert_close(round_trip(number_print_significant, value) / value, 1, 5.1e-9);
        assert_close(round_trip(number_print_exact, value), value, 0);
    }
}

static void test_write_valid_json(void **state) {
    (void)state;
    Buffer out = {};
    json_begin_object(&out, nullptr);
    json_write_poses(
        &out, "p", (relocd_pose[]){{500000.001, -1e-9, PI}, {1.5, -2, -PI}, {NAN, 0, TAU + 1}}, 3);
    json_write_integer(&out, "i", UINT64_MAX);
    json_write_string(&out, "s", "\"[\\\n\xc3\xa9\xff");
    json_write_numbers(&out, "n", (double[]){INFINITY, 1e-5, 0.25}, 3);
    json_end_object(&out);
    assert_string_equal(buffer_get_string(&out),
                        "{\"p\":[[500000.001,0,3.141592],[1.5,-2,-3.141592],[null,0,1]],"
                        "\"i\":18446744073709551615,\"s\":\"\\\"[\\\\\\u000a\xc3\xa9\\ufffd\","
                        "\"n\":[null,1e-5,0.25]}");
    buffer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_parse_matches_strtod),
                                       cmocka_unit_test(test_skip_rejects_non_numbers),
                                       cmocka_unit_test(test_print_keeps_precision),
                                       cmocka_unit_test(test_write_valid_json)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
