#include "tests/allocation/sweep.h"
#include "tests/support/unit.h"

#define ROBOT "/v1/beliefs/robot"
#define POSTS "{\"landmarks\": [[0, 0], [3, 0], [0, 2]]}"
#define POINTS "\"perception\": {\"points\": [[-1, -1], [2, -1], [-1, 1]]}"
#define ROOM                                                                                       \
    "{\"info\": {\"resolution\": 0.5, \"width\": 5, \"height\": 4, \"origin\": [0, 0, 0]},"        \
    " \"data\": [99, 99, 99, 99, 99, 99, 0, 0, 0, 99, 99, 0, 0, 0, 99, 99, 99, 99, 99, 99]}"
#define SCAN                                                                                       \
    "\"perception\": {\"scan\": {\"angle_min\": 0, \"angle_increment\": 1.5708,"                   \
    " \"ranges\": [1, 0.5, 0.5, 0.5]}}"
#define START(initial)                                                                             \
    "{\"map\": \"floor\", \"seed\": 1, \"particles\": {\"min\": 10, \"max\": 40},"                 \
    " \"initial\": {" initial "}}"
#define PUT_MAP(body, expected_status) {"PUT", "/v1/maps/floor", body, .status = (expected_status)}
#define PUT_ROBOT {"PUT", ROBOT, START("\"pose\": [1, 1, 0]"), .status = 201}
#define UPDATE(body) {"POST", ROBOT "/updates", "{" body "}", .status = 200}

static const Step map_only[] = {PUT_MAP(POSTS, 201), {}};
static const Step on_landmark_map[] = {PUT_MAP(POSTS, 201), PUT_ROBOT, {}};
static const Step on_grid_map[] = {PUT_MAP(ROOM, 201), PUT_ROBOT, {}};
static const Step on_replaced_map[] = {PUT_MAP(POSTS, 201), PUT_ROBOT, PUT_MAP(POSTS, 200), {}};

static void test_create(void **state) {
    (void)state;
    static const char *const bodies[] = {
        START("\"pose\": [1, 1, 0]"), START("\"region\": {}"), START(POINTS),
        START("\"particles\": [[1, 1, 0], [2, 1, 0]], \"weights\": [1, 3]")};
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        sweep_request(map_only, &(Step){"PUT", ROBOT, bodies[i], .status = 201});
}

static void test_restore(void **state) {
    (void)state;
    static const char snapshot[] = {
#embed "tests/fixtures/snapshot-1.json" suffix(, 0)
    };
    sweep_request((Step[]){{"PUT", "/v1/maps/posts", POSTS, .status = 201}, {}},
                  &(Step){"PUT", ROBOT, snapshot, .status = 201});
}

static void test_update(void **state) {
    (void)state;
    static const Step sequenced = UPDATE("\"sequence\": 1, \"delta\": [0.1, 0, 0]");
    sweep_request(on_landmark_map, &sequenced);
    sweep_request((Step[]){on_landmark_map[0], on_landmark_map[1], sequenced, {}}, &sequenced);
    sweep_request(on_grid_map, &(Step)UPDATE("\"delta\": [0.1, 0, 0], \"explain\": true, " SCAN));
    sweep_request(on_landmark_map, &(Step)UPDATE("\"method\": \"rejection\", " POINTS));
    sweep_request(on_landmark_map, &(Step)UPDATE("\"delta\": [9, 0, 2], " POINTS));
    sweep_request(on_replaced_map, &(Step)UPDATE(POINTS));
}

static void test_edit(void **state) {
    (void)state;
    sweep_request(on_replaced_map,
                  &(Step){"POST", ROBOT "/resample", "{\"count\": 7}", .status = 200});
    sweep_request(on_landmark_map,
                  &(Step){"POST", ROBOT "/transform", "{\"pose\": [1, 0, 1]}", .status = 200});
    sweep_request(on_landmark_map, &(Step){"DELETE", ROBOT, .status = 204});
}

static void test_query(void **state) {
    (void)state;
    sweep_request(on_replaced_map, &(Step){"GET", "/v1/beliefs", .status = 200});
    sweep_request(on_replaced_map, &(Step){"GET", ROBOT, .status = 200});
    sweep_request(on_landmark_map, &(Step){"GET", ROBOT "/snapshot", .status = 200});
    sweep_request(on_grid_map, &(Step){"GET", ROBOT "/image.png", .status = 200});
    sweep_request(on_landmark_map,
                  &(Step){"POST", ROBOT "/sample", "{\"seed\": 1}", .status = 200});
    sweep_request(on_landmark_map,
                  &(Step){"POST", ROBOT "/probability", "{\"region\": {}}", .status = 200});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_create), cmocka_unit_test(test_restore),
        cmocka_unit_test(test_update), cmocka_unit_test(test_edit), cmocka_unit_test(test_query)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
