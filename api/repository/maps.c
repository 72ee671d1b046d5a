#include "api/repository/maps.h"

#include "api/schema/map_summary.h"

// A conflict means that another replica stored the same id between the version read and the put.
constexpr int MAX_ATTEMPTS = 8;

StoreMapResult store_map(Store *store, MapCache *cache, const char *id, MapSource *source,
                         bool only_if_new, Buffer *summary, Problem *problem) {
    Buffer data = {};
    encode_map_record(source, &data);
    relocd_map *map = data.failed ? nullptr : map_source_create_map(source, "", problem);
    if (!map) {
        problem_raise_out_of_memory(problem);
        buffer_free(&data);
        return (StoreMapResult){.status = STORE_OK};
    }
    const relocd_map_info info = relocd_map_get_info(map);

    Record record = {.id = id, .data = data.data, .size = data.size};
    StoreMapResult result = {.status = STORE_CONFLICT};
    for (int attempt = 0; attempt < MAX_ATTEMPTS && result.status == STORE_CONFLICT; attempt++) {
        int64_t last = 0;
        result.status = only_if_new ? STORE_OK
                                    : store->methods->version(store, COLLECTION_MAPS, id, &last,
                                                              &result.replaced);
        if (result.status != STORE_OK)
            break;
        record.version = last + 1;
        summary->size = 0;
        write_map_summary(summary, id, record.version, &info, source);
        record.summary = buffer_get_string(summary);
        result.status =
            record.summary ? store->methods->put(store, COLLECTION_MAPS, &record) : STORE_FULL;
    }
    buffer_free(&data);
    if (result.status == STORE_OK)
        map_cache_insert(cache, id, record.version, map);
    else
        relocd_map_destroy(map);
    return result;
}
