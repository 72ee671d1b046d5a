// Fails each allocation of the server's own layers in turn: the store, and HTTP around the API.
#include "server/http/daemon.h"
#include "server/http/socket.h"
#include "server/store/sqlite_store.h"
#include "tests/allocation/fault_injection.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *directory;
static char data[600 << 10];

static bool is_intact(void *user_data, const Record *record) {
    (void)user_data;
    return record->size == sizeof data && memcmp(record->data, data, sizeof data) == 0 &&
           strcmp(record->summary, "{}") == 0;
}

// Opens the store, replaces a chunked record, and reads it. `*version` is the last acknowledged
// one.
static StoreStatus use_store(int64_t *version) {
    Store *store = sqlite_store_open(directory);
    if (!store)
        return STORE_FULL;
    const Record record = {"m", *version + 1, .summary = "{}", .data = data, .size = sizeof data};
    StoreStatus status = store->methods->put(store, COLLECTION_MAPS, &record);
    *version += status == STORE_OK;
    if (status == STORE_OK)
        status = store->methods->get(store, COLLECTION_MAPS, "m", is_intact, nullptr);
    store->methods->close(store);
    return status;
}

static void test_store_keeps_acknowledged_writes(void **state) {
    (void)state;
    memset(data, 'x', sizeof data);
    int64_t version = 0;
    assert_int_equal(use_store(&version), STORE_OK);
    bool reached = true;
    for (long nth = 1; reached; nth++) {
        fault_injection_begin(nth);
        const StoreStatus status = use_store(&version);
        reached = fault_injection_end();
        if (!reached)
            assert_compare(nth, >, 1);
        if (status != STORE_OK && (!reached || status != STORE_FULL))
            fail_msg("status %d with allocation %ld failing", status, nth);
    }
}

// Returns the HTTP status, or 0 if the connection was closed without a response.
static long send_request(uv_loop_t *loop, size_t port) {
    static const char request[] = "PUT /v1/maps/posts HTTP/1.1\r\nHost: localhost\r\n"
                                  "Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n"
                                  "d\r\n{\"landmarks\":\r\n9\r\n[[0, 0]]}\r\n0\r\n\r\n";
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", (int)port, &address);
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    if (client < 0)
        abort();
    assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(send(client, request, strlen(request), 0), strlen(request));
    char status_line[sizeof "HTTP/1.1 200"] = "";
    while (recv(client, status_line, sizeof status_line - 1, MSG_DONTWAIT) < 0 && errno == EAGAIN)
        uv_run(loop, UV_RUN_ONCE);
    close(client);
    return strtol(status_line + strlen("HTTP/1.1"), nullptr, 10);
}

static void test_http_fails_at_most_one_request(void **state) {
    (void)state;
    uv_loop_t loop;
    Listener listener;
    assert_int_equal(uv_loop_init(&loop), 0);
    assert_true(socket_listen("127.0.0.1", 0, &listener));
    Store *store = sqlite_store_open(directory);
    Daemon daemon = {.server = {.api = api_create(&(ApiConfig){.store = store}),
                                .queue = queue_create(&loop, 1, 1),
                                .metrics = metrics_create(),
                                .access_control.host = "localhost"},
                     .client_timeout = 60};
    assert_true(daemon_start(&daemon, &loop, listener.descriptor));
    assert_int_equal(send_request(&loop, listener.port), 201);
    bool reached = true;
    for (long nth = 1; reached; nth++) {
        fault_injection_begin(nth);
        const long status = send_request(&loop, listener.port);
        reached = fault_injection_end();
        if (!reached)
            assert_compare(nth, >, 1);
        if (status != 200 && (!reached || (status != 503 && status != 0)))
            fail_msg("status %ld with allocation %ld failing", status, nth);
    }
    daemon_stop(&daemon);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    api_destroy(daemon.server.api);
    queue_destroy(daemon.server.queue);
    metrics_destroy(daemon.server.metrics);
    store->methods->close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_store_keeps_acknowledged_writes),
                                       cmocka_unit_test(test_http_fails_at_most_one_request)};
    directory = temporary_directory_create();
    const int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    temporary_directory_remove(directory);
    return failures;
}
