#include "tests/allocation/sweep.h"
#include "tests/support/unit.h"

#define LANDMARKS "{\"landmarks\": [[0, 0], [3, 0], {\"x\": 0, \"y\": 2, \"id\": \"r\"}]}"
#define PART(name, text)                                                                           \
    "--cut\r\nContent-Disposition: form-data; name=\"" name "\"\r\n\r\n" text "\r\n"
#define YAML                                                                                       \
    "resolution: 0.5\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
#define PGM "P2 6 4 1  0 0 0 0 0 0  0 1 1 1 1 0  0 1 1 1 0 0  0 0 0 0 0 0\n"
#define ROS_MAP PART("yaml", YAML) PART("image", PGM) "--cut--\r\n"

static const Step landmarks[] = {{"PUT", "/v1/maps/posts", LANDMARKS, .status = 201}, {}};
static const Step room[] = {{"PUT", "/v1/maps/room", ROS_MAP, .status = 201,
                             .content_type = "multipart/form-data; boundary=cut"},
                            {}};

static void test_store_maps(void **state) {
    (void)state;
    sweep_request(nullptr, landmarks);
    sweep_request(nullptr, room);
    sweep_request(landmarks, &(Step){"PUT", "/v1/maps/posts", LANDMARKS, .status = 200});
    sweep_request(landmarks, &(Step){"DELETE", "/v1/maps/posts", .status = 204});
}

static void test_read_maps(void **state) {
    (void)state;
    sweep_request(landmarks, &(Step){"GET", "/v1/maps", .status = 200});
    sweep_request(room, &(Step){"GET", "/v1/maps/room", .status = 200});
    sweep_request(room, &(Step){"GET", "/v1/maps/room/image.png", .status = 200});
}

static void test_localize(void **state) {
    (void)state;
    sweep_request(landmarks,
                  &(Step){"POST", "/v1/localize",
                          "{\"map\": \"posts\", \"seed\": 1, \"count\": 5, \"perception\":"
                          " {\"points\": [[-1, -1], [2, -1], [-1, 1]]}}",
                          .status = 200});
    sweep_request(nullptr, &(Step){"POST", "/v1/localize",
                                   "{\"map\": {\"landmarks\": [[0, 0], [3, 0], [0, 2], [9, 1], [9, "
                                   "7], [5, 9], [1, 8], [6, 4], [14, 3]]},"
                                   " \"seed\": 1, \"count\": 5, \"perception\": {\"points\": [[-1, "
                                   "-1], [2, -1], [-1, 1]]}}",
                                   .status = 200});
    sweep_request(room, &(Step){"POST", "/v1/localize",
                                "{\"map\": \"room\", \"seed\": 1, \"count\": 5, \"perception\":"
                                " {\"scan\": {\"angle_min\": 0, \"angle_increment\": 1.5708,"
                                " \"ranges\": [2, 0.5, 0.5, 1]}}}",
                                .status = 200});
}

static void test_reject_requests(void **state) {
    (void)state;
    sweep_request(nullptr, &(Step){"POST", "/v1/localize", "{\"map\": [1,", .status = 400});
    sweep_request(nullptr, &(Step){"GET", "/v1/maps/absent", .status = 404});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_store_maps), cmocka_unit_test(test_read_maps),
        cmocka_unit_test(test_localize), cmocka_unit_test(test_reject_requests)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
