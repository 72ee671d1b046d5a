#include "api/maps/cache.h"
#include "api/maps/source.h"

#include "api/base/numeric.h"
#include "tests/support/memory_store.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <string.h>

// Stores a square room of `side` cells without notifying the cache, as another replica would.
static void store_room(Store *store, const char *id, int64_t version, size_t side) {
    MapSource source = {.grid.resolution = 0.1};
    assert_true(map_source_allocate_grid(&source, side, side, &(Problem){}));
    memset(source.grid.cells, RELOCD_CELL_OCCUPIED, side * side);
    for (size_t y = 1; y + 1 < side; y++)
        memset(source.grid.cells + y * side + 1, RELOCD_CELL_FREE, side - 2);
    Buffer data = {};
    encode_map_record(&source, &data);
    const Record record = {
        .id = id, .version = version, .summary = "{}", .data = data.data, .size = data.size};
    assert_int_equal(store->methods->put(store, COLLECTION_MAPS, &record), STORE_OK);
    buffer_free(&data);
    map_source_free(&source);
}

static MapReference *acquire_checked(MapCache *cache, const char *id) {
    Problem problem = {};
    MapReference *reference = map_cache_acquire(cache, id, &problem);
    assert_false(problem_is_raised(&problem));
    return reference;
}

static void test_replaced_map_stays_valid_until_released(void **state) {
    (void)state;
    Store *store = memory_store_create();
    MapCache *cache = map_cache_create(store, SIZE_MAX);
    store_room(store, "a", 1, 22);
    MapReference *old = acquire_checked(cache, "a");
    store_room(store, "a", 2, 32);
    MapReference *current = acquire_checked(cache, "a");
    assert_int_equal(old->revision, 1);
    assert_int_equal(relocd_map_get_info(old->map).layers.grid->width, 22);
    assert_int_equal(current->revision, 2);
    assert_int_equal(relocd_map_get_info(current->map).layers.grid->width, 32);
    store->methods->remove(store, COLLECTION_MAPS, "a", 0);
    assert_null(acquire_checked(cache, "a"));
    assert_int_equal(map_cache_get_stats(cache).map_bytes, 0);
    map_cache_release(old);
    map_cache_release(current);
    map_cache_destroy(cache);
    store->methods->close(store);
}

static CacheStats run_acquisitions(Store *store, size_t max_bytes, const char *ids) {
    MapCache *cache = map_cache_create(store, max_bytes);
    for (; *ids; ids++)
        map_cache_release(acquire_checked(cache, (char[]){*ids, '\0'}));
    const CacheStats stats = map_cache_get_stats(cache);
    map_cache_destroy(cache);
    return stats;
}

static void test_evict_least_recently_used(void **state) {
    (void)state;
    Store *store = memory_store_create();
    store_room(store, "a", 1, 22);
    store_room(store, "b", 1, 22);
    store_room(store, "c", 1, 22);
    const CacheStats one = run_acquisitions(store, 0, "aa");
    assert_int_equal(one.maps, 1);
    assert_int_equal(one.map_hits, 1);
    const CacheStats two = run_acquisitions(store, 2 * one.map_bytes, "abacab");
    assert_int_equal(two.maps, 2);
    assert_int_equal(two.map_hits, 2);
    assert_int_equal(two.map_misses, 4);
    assert_int_equal(two.map_bytes, 2 * one.map_bytes);
    store->methods->close(store);
}

static void *acquire_big(void *cache) {
    return map_cache_acquire(cache, "big", &(Problem){});
}

static void test_concurrent_acquisitions_load_once(void **state) {
    (void)state;
    constexpr int THREAD_COUNT = 8;
    Store *store = memory_store_create();
    MapCache *cache = map_cache_create(store, SIZE_MAX);
    store_room(store, "big", 1, 602);
    pthread_t threads[THREAD_COUNT];
    void *reference[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, acquire_big, cache), 0);
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], &reference[i]);
        assert_non_null(reference[i]);
        assert_ptr_equal(reference[i], reference[0]);
        map_cache_release(reference[i]);
    }
    assert_int_equal(map_cache_get_stats(cache).map_misses, 1);
    map_cache_destroy(cache);
    store->methods->close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_replaced_map_stays_valid_until_released),
        cmocka_unit_test(test_evict_least_recently_used),
        cmocka_unit_test(test_concurrent_acquisitions_load_once)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
