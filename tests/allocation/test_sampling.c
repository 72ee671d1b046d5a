#include "tests/allocation/sweep.h"
#include "tests/support/unit.h"

#define POSTS                                                                                      \
    "\"map\": {\"landmarks\": [[0, 0], [3, 0]]}, \"perception\": {\"points\": [[1, 0]]},"          \
    " \"model\": {\"sigma\": 1}, \"seed\": 1"
#define ROOM                                                                                       \
    "\"map\": {\"info\": {\"resolution\": 0.5, \"width\": 4, \"height\": 3,"                       \
    " \"origin\": [0, 0, 0]}, \"data\": [99, 99, 99, 99, 99, 0, 0, 99, 99, 99, 99, 99]},"          \
    " \"model\": {\"type\": \"beam\"},"                                                            \
    " \"perception\": {\"scan\": {\"angle_min\": 0, \"angle_increment\": 1.57,"                    \
    " \"ranges\": [0.7, 0.3, 0.3]}}, \"seed\": 1"

static void sweep_post(const char *path, const char *body) {
    sweep_request(nullptr, &(Step){"POST", path, body, .status = 200});
}

static void test_sample(void **state) {
    (void)state;
    sweep_post("/v1/sample", "{" ROOM ", \"count\": 3}");
    sweep_post("/v1/sample", "{" POSTS ", \"count\": 3, \"method\": \"importance\"}");
    sweep_post("/v1/sample",
               "{" POSTS ", \"count\": 3, \"method\": \"rejection\", \"proposal\": {\"pose\":"
               " [1, 0, 0], \"covariance\": [[9, 0, 0], [0, 9, 0], [0, 0, 9]]}}");
    sweep_post("/v1/sample", "{" POSTS ", \"count\": 40, \"method\": \"gibbs_grid\","
                             " \"steps\": {\"x\": 1, \"y\": 1, \"theta\": 1}}");
}

static void test_score(void **state) {
    (void)state;
    sweep_post("/v1/score", "{" ROOM ", \"poses\": [[0.8, 0.7, 0]], \"explain\": true}");
}

static void test_compute_histogram(void **state) {
    (void)state;
    sweep_post("/v1/posterior", "{" POSTS ", \"marginal\": \"theta\"}");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_sample), cmocka_unit_test(test_score),
                                       cmocka_unit_test(test_compute_histogram)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
