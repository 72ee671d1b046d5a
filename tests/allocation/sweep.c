#include "tests/allocation/sweep.h"

#include "api/api.h"
#include "server/store/sqlite_store.h"
#include "tests/allocation/fault_injection.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/unit.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr size_t MAX_RECORDS = 16;

// Disables syncing, because a sweep commits many thousands of times.
int fdatasync(int fildes) {
    (void)fildes;
    return 0;
}

typedef struct {
    size_t count;
    struct {
        char id[128];
        int64_t version;
    } records[MAX_RECORDS];
} Inventory;

static bool add_to_inventory(void *user_data, const Record *record) {
    Inventory *inventory = user_data;
    snprintf(inventory->records[inventory->count].id, sizeof inventory->records->id, "%s",
             record->id);
    inventory->records[inventory->count++].version = record->version;
    return true;
}

static void list_records(Store *store, Inventory collections[COLLECTION_BELIEFS + 1]) {
    memset(collections, 0, (COLLECTION_BELIEFS + 1) * sizeof *collections);
    for (Collection collection = COLLECTION_MAPS; collection <= COLLECTION_BELIEFS; collection++)
        assert_int_equal(store->methods->list(store, collection, &(ListQuery){.limit = MAX_RECORDS},
                                              add_to_inventory, &collections[collection]),
                         STORE_OK);
}

static void clear_store(Store *store) {
    Inventory collections[COLLECTION_BELIEFS + 1];
    list_records(store, collections);
    for (int collection = COLLECTION_BELIEFS; collection >= COLLECTION_MAPS; collection--)
        for (size_t i = 0; i < collections[collection].count; i++)
            assert_int_equal(store->methods->remove(store, (Collection)collection,
                                                    collections[collection].records[i].id, 0),
                             STORE_OK);
}

static const char *find_header(void *step, const char *name) {
    return strcasecmp(name, "Content-Type") == 0 ? ((const Step *)step)->content_type : nullptr;
}

// Returns whether the `nth` allocation was reached and failed. If `nth` is 0, none fails.
static bool send_step(Api *api, const Step *step, long nth, Response *response) {
    const char *text = step->body ? step->body : "";
    const size_t size = step->body_size ? step->body_size : strlen(text);
    char *body = test_malloc(size + 1);
    *(char *)mempcpy(body, text, size) = '\0';
    const Request request = {.method = step->method,
                             .path = step->path,
                             .body = body,
                             .body_size = size,
                             .header = find_header,
                             .user_data = (void *)step};
    *response = (Response){};
    fault_injection_begin(nth);
    api_handle(api, &request, response);
    const bool failed = fault_injection_end() && nth;
    test_free(body);
    return failed;
}

static void expect_status(const Step *step, const Response *response, long nth) {
    if (response->status != step->status)
        fail_msg("%s %s with allocation %ld failing: %u %.*s", step->method, step->path, nth,
                 response->status, (int)response->size, response->body);
}

// Replays `setup` on the cleared store. If `cold`, the returned API has empty caches.
static Api *create_prepared_api(Store *store, const Step *setup, bool cold) {
    const ApiConfig config = {
        .store = store, .isa = relocd_get_best_isa(), .map_cache_bytes = 64 << 20};
    clear_store(store);
    Api *api = api_create(&config);
    for (const Step *step = setup; step && step->method; step++) {
        Response response;
        send_step(api, step, 0, &response);
        expect_status(step, &response, 0);
        response_free(&response);
    }
    if (!cold)
        return api;
    api_destroy(api);
    return api_create(&config);
}

// Removes the members that differ between runs.
static void remove_volatile_fields(cJSON *json) {
    static const char *const names[] = {"compute_ms", "updated_at",   "perceived_at",
                                        "revision",   "map_revision", "version"};
    for (size_t i = 0; cJSON_IsObject(json) && i < sizeof names / sizeof *names; i++)
        cJSON_DeleteItemFromObjectCaseSensitive(json, names[i]);
    for (cJSON *child = json->child; child; child = child->next)
        remove_volatile_fields(child);
}

static bool is_same_response(const Response *a, const Response *b) {
    if (a->size == b->size && (!a->size || memcmp(a->body, b->body, a->size) == 0))
        return true;
    cJSON *first = cJSON_ParseWithLength(a->body, a->size);
    cJSON *second = cJSON_ParseWithLength(b->body, b->size);
    if (first && second) {
        remove_volatile_fields(first);
        remove_volatile_fields(second);
    }
    const bool same = cJSON_Compare(first, second, true);
    cJSON_Delete(first);
    cJSON_Delete(second);
    return same;
}

// Returns whether the request makes at least `nth` allocations.
static bool run_with_failure(Store *store, Api *api, const Step *request, long nth,
                             const Response *expected) {
    Inventory before[COLLECTION_BELIEFS + 1], after[COLLECTION_BELIEFS + 1];
    list_records(store, before);
    Response response;
    const bool failed = send_step(api, request, nth, &response);
    if (failed && response.status == 503) {
        list_records(store, after);
        assert_memory_equal(before, after, sizeof before);
        response_free(&response);
        send_step(api, request, 0, &response);
    }
    expect_status(request, &response, nth);
    if (!is_same_response(&response, expected))
        fail_msg("%s %s with allocation %ld failing gave another answer: %.*s", request->method,
                 request->path, nth, (int)response.size, response.body);
    response_free(&response);
    return failed;
}

void sweep_request(const Step *setup, const Step *request) {
    char *directory = temporary_directory_create();
    Store *store = sqlite_store_open(directory);
    assert_non_null(store);
    Api *api = create_prepared_api(store, setup, false);
    Response expected;
    send_step(api, request, 0, &expected);
    api_destroy(api);
    for (int cold = 0; cold <= (setup != nullptr); cold++) {
        bool reached = true;
        for (long nth = 1; reached; nth++) {
            api = create_prepared_api(store, setup, cold);
            reached = run_with_failure(store, api, request, nth, &expected);
            api_destroy(api);
            if (!reached)
                assert_compare(nth, >, 1);
        }
    }
    response_free(&expected);
    store->methods->close(store);
    temporary_directory_remove(directory);
}
