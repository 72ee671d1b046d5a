// An input is "METHOD PATH", a line feed, and the body. The store holds the maps `room` and
// `posts`, and the belief `a`.
#include "api/api.h"
#include "api/json/document.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/contexts.h"
#include "tests/support/memory_store.h"

#include <string.h>

static char *print_empty_metrics(void *user_data) {
    (void)user_data;
    return strdup("");
}

static unsigned send_request(Api *api, const char *input, size_t size) {
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    memcpy(text, input, size);
    char *body = text;
    char *path = strsep(&body, "\n");
    const char *method = strsep(&path, " ");
    Response response = {};
    if (path && body) {
        int remaining_checks = 20;
        const Request request = {.method = method,
                                 .path = path,
                                 .body = body,
                                 .body_size = size - (size_t)(body - text),
                                 .cancelled = count_down_checks,
                                 .user_data = &remaining_checks};
        REQUIRE(api_get_route_policy(method, path).pattern);
        api_handle(api, &request, &response);
    }
    REQUIRE(response.status != 500);
    if (response.content_type && strstr(response.content_type, "json") && response.size < 100000) {
        cJSON *json = cJSON_ParseWithLength(response.body, response.size);
        REQUIRE(json);
        cJSON_Delete(json);
    }
    response_free(&response);
    free(text);
    return response.status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char room[] =
        "PUT /v1/maps/room\n{\"info\": {\"resolution\": 0.5, \"width\": 5, \"height\": 4,"
        " \"origin\": [0, 0, 0.3]}, \"data\": [99, 99, 99, 99, 99, 99, 0, 0, 0, 99,"
        " 99, 0, 0, 99, -1, 99, 99, 99, 99, -1]}";
    static const char posts[] =
        "PUT /v1/maps/posts\n{\"landmarks\": [[0, 0], [3, 0], {\"x\": 0, \"y\": 2, \"id\": 7}]}";
    static const char belief[] = "PUT /v1/beliefs/a\n{\"map\": \"room\", \"particles\": 8,"
                                 " \"initial\": {\"pose\": [1, 1, 0]}, \"seed\": 1}";
    Store *store = memory_store_create();
    Api *api = api_create(&(ApiConfig){.store = store,
                                       .isa = relocd_get_best_isa(),
                                       .map_cache_bytes = SIZE_MAX,
                                       .metrics = print_empty_metrics});
    REQUIRE(api);
    REQUIRE(send_request(api, room, sizeof room - 1) == 201);
    REQUIRE(send_request(api, posts, sizeof posts - 1) == 201);
    REQUIRE(send_request(api, belief, sizeof belief - 1) == 201);
    send_request(api, (const char *)data, size);
    api_destroy(api);
    store->methods->close(store);
    return 0;
}
