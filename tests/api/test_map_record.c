// The binary record of a map. These bytes are format 1, which deployed stores contain.
#include "api/maps/source.h"
#include "tests/support/unit.h"

#define ZERO "\0\0\0\0\0\0\0\0"
#define HALF "\0\0\0\0\0\0\xe0\x3f"
#define TWO "\0\0\0\0\0\0\0\x40"

static const char GRID[] = "RMAP\1\0\3\2" HALF TWO ZERO HALF "\x0e\x09\x04";
static const char LANDMARKS[] = "RMAP\1\1\2" HALF TWO "r7\0" TWO ZERO "\0";

static MapSource read_and_rewrite(const char *bytes, size_t size) {
    MapSource source = {};
    const Bytes record = {.data = (const uint8_t *)bytes, .size = size};
    assert_true(decode_map_record(&source, record, &(Problem){}));
    Buffer encoded = {};
    encode_map_record(&source, &encoded);
    assert_int_equal(encoded.size, size);
    assert_memory_equal(encoded.data, bytes, size);
    buffer_free(&encoded);
    return source;
}

static void test_grid_round_trip(void **state) {
    (void)state;
    MapSource source = read_and_rewrite(GRID, sizeof GRID - 1);
    const relocd_grid *grid = &source.grid;
    assert_int_equal(grid->width, 3);
    assert_int_equal(grid->height, 2);
    assert_close(grid->resolution, 0.5, 0);
    assert_close(grid->origin.x, 2, 0);
    assert_close(grid->origin.y, 0, 0);
    assert_close(grid->origin.theta, 0.5, 0);
    assert_memory_equal(grid->cells, "\2\2\2\1\1\0", 6);
    map_source_free(&source);
}

static void test_landmarks_round_trip(void **state) {
    (void)state;
    MapSource source = read_and_rewrite(LANDMARKS, sizeof LANDMARKS - 1);
    assert_int_equal(source.landmark_count, 2);
    assert_close(source.landmarks[0].position.x, 0.5, 0);
    assert_close(source.landmarks[0].position.y, 2, 0);
    assert_string_equal(source.landmarks[0].id, "r7");
    assert_null(source.landmarks[1].id);
    map_source_free(&source);
}

static void assert_rejected(const char *bytes, size_t size, const char *code) {
    MapSource source = {};
    Problem problem = {};
    const Bytes record = {.data = (const uint8_t *)bytes, .size = size};
    assert_false(decode_map_record(&source, record, &problem));
    assert_string_equal(problem.error.code, code);
    map_source_free(&source);
}

static void test_reject_damaged_records(void **state) {
    (void)state;
    for (size_t size = 0; size <= sizeof GRID; size++)
        if (size != sizeof GRID - 1)
            assert_rejected(GRID, size, "damaged_record");
    for (size_t size = 0; size < sizeof LANDMARKS - 1; size++)
        assert_rejected(LANDMARKS, size, "damaged_record");
    static const char long_run[] = "RMAP\1\0\3\2" HALF TWO ZERO HALF "\x1d";
    static const char no_resolution[] = "RMAP\1\0\3\2" ZERO TWO ZERO HALF "\x19";
    assert_rejected(long_run, sizeof long_run - 1, "damaged_record");
    assert_rejected(no_resolution, sizeof no_resolution - 1, "damaged_record");
    assert_rejected("RMAP\2\0", 6, "newer_record");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_grid_round_trip),
                                       cmocka_unit_test(test_landmarks_round_trip),
                                       cmocka_unit_test(test_reject_damaged_records)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
