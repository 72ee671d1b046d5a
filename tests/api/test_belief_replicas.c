// Injects another replica's request between the read and the write of a request.
#include "api/api.h"
#include "api/base/limits.h"
#include "tests/support/memory_store.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROBOT "/v1/beliefs/robot"
#define START "{\"map\": \"posts\", \"initial\": {\"particles\": [[0, 0, 0]]}}"
#define SHIFT "{\"pose\": [1, 0, 0]}"
#define SEQUENCED "{\"delta\": [1, 0, 0], \"sequence\": 5}"

typedef struct {
    const char *method, *path, *body, *if_match;
} TestRequest;

static Store *store;
static const StoreMethods *base_methods;
static Api *api;
static TestRequest concurrent;    // sent just before the next write
static StoreStatus put_status;    // returned by put after the record has been stored
static size_t extra_belief_count; // added to the store's count
static char response_body[4096];

static const char *find_header(void *input, const char *name) {
    return strcmp(name, "If-Match") == 0 ? ((TestRequest *)input)->if_match : nullptr;
}

static unsigned send_request(TestRequest input) {
    char *body = strdup(input.body ? input.body : "");
    assert_non_null(body);
    const Request request = {input.method,          input.path,         body, strlen(body),
                             .header = find_header, .user_data = &input};
    Response response;
    api_handle(api, &request, &response);
    (void)snprintf(response_body, sizeof response_body, "%.*s", (int)response.size,
                   response.body ? response.body : "");
    response_free(&response);
    free(body);
    return response.status;
}

static void send_concurrent_request(void) {
    const TestRequest input = concurrent;
    concurrent = (TestRequest){};
    if (input.method)
        assert_in_range(send_request(input), 200, 204);
}

static StoreStatus put(Store *self, Collection collection, const Record *record) {
    send_concurrent_request();
    const StoreStatus status = base_methods->put(self, collection, record);
    return put_status ? put_status : status;
}

static StoreStatus remove_record(Store *self, Collection collection, const char *id,
                                 int64_t version) {
    send_concurrent_request();
    return base_methods->remove(self, collection, id, version);
}

static StoreStatus count(Store *self, Collection collection, size_t *total) {
    const StoreStatus status = base_methods->count(self, collection, total);
    *total += extra_belief_count;
    return status;
}

static const TestRequest PUT_MAP = {"PUT", "/v1/maps/posts", .body = "{\"landmarks\": [[0, 0]]}"};
static const TestRequest GET = {"GET", .path = ROBOT};
static const TestRequest TRANSFORM = {"POST", ROBOT "/transform", .body = SHIFT};
static const TestRequest UPDATE = {"POST", ROBOT "/updates", .body = SEQUENCED};
static const TestRequest DELETE = {"DELETE", .path = ROBOT};
static const TestRequest PUT = {"PUT", ROBOT, .body = START};

static int set_up(void **state) {
    (void)state;
    static StoreMethods intercepted;
    store = memory_store_create();
    base_methods = store->methods;
    intercepted = *base_methods;
    intercepted.put = put;
    intercepted.remove = remove_record;
    intercepted.count = count;
    store->methods = &intercepted;
    put_status = STORE_OK;
    extra_belief_count = 0;
    api = api_create(&(ApiConfig){.store = store, .map_cache_bytes = SIZE_MAX});
    return api && send_request(PUT_MAP) == 201 && send_request(PUT) == 201 ? 0 : -1;
}

static int tear_down(void **state) {
    (void)state;
    api_destroy(api);
    base_methods->close(store);
    return 0;
}

static void expect_response(TestRequest input, unsigned status, const char *text) {
    assert_int_equal(send_request(input), status);
    assert_null(concurrent.method); // otherwise the race did not occur
    if (!strstr(response_body, text))
        fail_msg("%s lacks %s", response_body, text);
}

static void test_conflicting_change_is_retried(void **state) {
    (void)state;
    concurrent = TRANSFORM;
    expect_response(TRANSFORM, 200, "{\"id\":\"robot\",\"version\":3,");
    expect_response(GET, 200, "\"pose\":{\"x\":2,");
    concurrent = TRANSFORM;
    expect_response(UPDATE, 200, "\"version\":5,");
    concurrent = TRANSFORM;
    expect_response(PUT, 200, "\"version\":7,");
}

static void test_concurrent_retry_applies_once(void **state) {
    (void)state;
    concurrent = UPDATE;
    expect_response(UPDATE, 200, "\"retry\":true");
    expect_response(GET, 200, "\"version\":2,");
}

static void test_unacknowledged_write_is_not_repeated(void **state) {
    (void)state;
    put_status = STORE_UNAVAILABLE;
    expect_response(UPDATE, 503, "store_unavailable");
    put_status = STORE_OK;
    expect_response(UPDATE, 200, "\"retry\":true");
    expect_response(GET, 200, "\"version\":2,");
}

static void test_if_match_is_checked_at_commit(void **state) {
    (void)state;
    const TestRequest changes[] = {UPDATE, TRANSFORM, PUT, DELETE};
    static const char *const versions[] = {"\"1\"", "\"2\"", "\"3\"", "\"4\""};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        TestRequest input = changes[i];
        input.if_match = versions[i];
        concurrent = TRANSFORM;
        expect_response(input, 412, "version_mismatch");
    }
    expect_response(GET, 200, "\"pose\":{\"x\":4,");
}

static void test_update_does_not_undo_delete(void **state) {
    (void)state;
    concurrent = DELETE;
    expect_response(UPDATE, 404, "unknown_belief");
    expect_response(PUT, 201, "\"version\":2,");
    concurrent = TRANSFORM;
    expect_response(DELETE, 204, "");
    expect_response(GET, 404, "unknown_belief");
}

static void test_concurrent_map_replacement_invalidates(void **state) {
    (void)state;
    concurrent = (TestRequest){"PUT", PUT_MAP.path, .body = "{\"landmarks\": [[3, 0]]}"};
    expect_response(UPDATE, 200, "\"map_revision\":1,");
    expect_response(GET, 200, "\"status\":\"ambiguous\"");
}

static void test_belief_limit_rejects_new_belief(void **state) {
    (void)state;
    extra_belief_count = MAX_BELIEFS - 2;
    expect_response((TestRequest){"PUT", ROBOT "2", .body = START}, 201, "");
    expect_response((TestRequest){"PUT", ROBOT "3", .body = START}, 409, "too_many_beliefs");
    expect_response(PUT, 200, "");
}

#define REPLICA_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {REPLICA_TEST(test_conflicting_change_is_retried),
                                       REPLICA_TEST(test_concurrent_retry_applies_once),
                                       REPLICA_TEST(test_unacknowledged_write_is_not_repeated),
                                       REPLICA_TEST(test_if_match_is_checked_at_commit),
                                       REPLICA_TEST(test_update_does_not_undo_delete),
                                       REPLICA_TEST(test_concurrent_map_replacement_invalidates),
                                       REPLICA_TEST(test_belief_limit_rejects_new_belief)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
