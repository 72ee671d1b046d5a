// One suite for both stores.
#include "server/store/postgres_store.h"
#include "server/store/sqlite_store.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/unit.h"

#include <libpq-fe.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Store *store;
static Store *(*open_store)(const char *location);
static char *location;

#define CALL(method, ...) store->methods->method(store, __VA_ARGS__)

static int set_up(void **state) {
    (void)state;
    if (open_store == sqlite_store_open) {
        location = temporary_directory_create();
    } else {
        location = getenv("TEST_DATABASE_URL");
        assert_non_null(location);
        PGconn *connection = PQconnectdb(location);
        PQclear(PQexec(connection, "SET client_min_messages = warning;"
                                   "DROP TABLE IF EXISTS relocd_records, relocd_settings"));
        PQfinish(connection);
    }
    store = open_store(location);
    return !store;
}

static int tear_down(void **state) {
    (void)state;
    store->methods->close(store);
    if (open_store == sqlite_store_open)
        temporary_directory_remove(location);
    return 0;
}

static void reopen(void) {
    store->methods->close(store);
    store = open_store(location);
    assert_non_null(store);
}

static StoreStatus put_map(const char *id, int64_t version) {
    return CALL(put, COLLECTION_MAPS, &(Record){.id = id, .version = version, .summary = "{}"});
}

static Record make_belief_record(const char *id, int64_t version, const char *map,
                                 const char *status) {
    return (Record){id, version, map, status, "{\"é\": 1}", .data = "a\0b", .size = 3};
}

static StoreStatus put_belief(Record record) {
    return CALL(put, COLLECTION_BELIEFS, &record);
}

static bool is_same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_same(void *user_data, const Record *b) {
    const Record *a = user_data;
    return is_same_text(a->id, b->id) && a->version == b->version && is_same_text(a->map, b->map) &&
           is_same_text(a->status, b->status) && is_same_text(a->summary, b->summary) &&
           a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0);
}

static void expect_version(Collection collection, const char *id, int64_t expected,
                           bool expected_exists) {
    int64_t version;
    bool exists;
    assert_int_equal(CALL(version, collection, id, &version, &exists), STORE_OK);
    assert_int_equal(version, expected);
    assert_int_equal(exists, expected_exists);
}

static void expect_count(Collection collection, size_t expected) {
    size_t count;
    assert_int_equal(CALL(count, collection, &count), STORE_OK);
    assert_int_equal(count, expected);
}

static void test_versions_increment_and_survive_removal(void **state) {
    (void)state;
    assert_int_equal(store->methods->ping(store), STORE_OK);
    expect_version(COLLECTION_MAPS, "m", 0, false);
    assert_int_equal(put_map("m", 2), STORE_CONFLICT);
    assert_int_equal(put_map("m", 1), STORE_OK);
    assert_int_equal(put_map("m", 1), STORE_CONFLICT);
    assert_int_equal(put_map("m", 3), STORE_CONFLICT);
    assert_int_equal(put_map("m", 2), STORE_OK);
    expect_version(COLLECTION_BELIEFS, "m", 0, false);
    expect_count(COLLECTION_MAPS, 1);
    assert_int_equal(CALL(remove, COLLECTION_MAPS, "m", 1), STORE_NOT_FOUND);
    assert_int_equal(CALL(remove, COLLECTION_MAPS, "m", 2), STORE_OK);
    assert_int_equal(CALL(remove, COLLECTION_MAPS, "m", 0), STORE_NOT_FOUND);
    for (int pass = 0; pass < 2; pass++, reopen()) {
        assert_int_equal(CALL(get, COLLECTION_MAPS, "m", is_same, nullptr), STORE_NOT_FOUND);
        expect_version(COLLECTION_MAPS, "m", 2, false);
        expect_count(COLLECTION_MAPS, 0);
    }
    assert_int_equal(put_map("m", 1), STORE_CONFLICT);
    assert_int_equal(put_map("m", 3), STORE_OK);
    expect_version(COLLECTION_MAPS, "m", 3, true);
}

static void test_round_trip_records_of_any_size(void **state) {
    (void)state;
    const size_t sizes[] = {6000, 0, 100000, 512 << 10, (512 << 10) + 1, 9 << 20, 1, 1 << 20};
    constexpr size_t DATA_CAPACITY = 10 << 20;
    static unsigned char data[DATA_CAPACITY];
    for (size_t i = 0; i < DATA_CAPACITY; i++)
        data[i] = (unsigned char)(i % 251);
    assert_int_equal(put_map("m", 1), STORE_OK);
    Record record = make_belief_record("it's; \"odd\"", 0, "m", "lost");
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        record.version++;
        record.data = data + i;
        record.size = sizes[i];
        assert_int_equal(put_belief(record), STORE_OK);
        assert_int_equal(put_belief(record), STORE_CONFLICT);
        assert_int_equal(CALL(get, COLLECTION_BELIEFS, record.id, is_same, &record), STORE_OK);
    }
    reopen();
    assert_int_equal(CALL(get, COLLECTION_BELIEFS, record.id, is_same, &record), STORE_OK);
    record.version++;
    assert_int_equal(CALL(get, COLLECTION_BELIEFS, record.id, is_same, &record), STORE_FAILED);
}

static void test_belief_prevents_map_removal(void **state) {
    (void)state;
    assert_int_equal(put_belief(make_belief_record("b", 1, "one", "lost")), STORE_NOT_FOUND);
    assert_int_equal(put_map("one", 1), STORE_OK);
    assert_int_equal(put_map("two", 1), STORE_OK);
    assert_int_equal(put_belief(make_belief_record("b", 1, "one", "lost")), STORE_OK);
    assert_int_equal(CALL(remove, COLLECTION_MAPS, "one", 0), STORE_CONFLICT);
    assert_int_equal(put_map("one", 2), STORE_OK);
    assert_int_equal(put_belief(make_belief_record("b", 2, "two", "lost")), STORE_OK);
    assert_int_equal(CALL(remove, COLLECTION_MAPS, "one", 0), STORE_OK);
    assert_int_equal(put_belief(make_belief_record("b", 3, "one", "lost")), STORE_NOT_FOUND);
    expect_version(COLLECTION_BELIEFS, "b", 2, true);
    assert_int_equal(CALL(remove, COLLECTION_BELIEFS, "b", 0), STORE_OK);
    assert_int_equal(CALL(remove, COLLECTION_MAPS, "two", 0), STORE_OK);
}

static void test_update_does_not_undo_removal(void **state) {
    (void)state;
    assert_int_equal(put_map("m", 1), STORE_OK);
    assert_int_equal(put_belief(make_belief_record("b", 1, "m", "lost")), STORE_OK);
    Record update = make_belief_record("b", 2, "m", "lost");
    update.must_exist = true;
    assert_int_equal(put_belief(update), STORE_OK);
    assert_int_equal(CALL(remove, COLLECTION_BELIEFS, "b", 0), STORE_OK);
    update.version++;
    assert_int_equal(put_belief(update), STORE_CONFLICT);
    expect_version(COLLECTION_BELIEFS, "b", 2, false);
}

static bool append_id(void *user_data, const Record *record) {
    *strchr(user_data, '\0') = record->id[0];
    return !record->data && record->summary;
}

static void expect_listing(ListQuery listing, const char *expected) {
    char ids[16] = "";
    assert_int_equal(CALL(list, COLLECTION_BELIEFS, &listing, append_id, ids), STORE_OK);
    assert_string_equal(ids, expected);
}

static void test_list_filters_and_pages_in_byte_order(void **state) {
    (void)state;
    assert_int_equal(put_map("one", 1), STORE_OK);
    assert_int_equal(put_map("two", 1), STORE_OK);
    const Record records[] = {
        make_belief_record("c", 1, "one", "lost"),      make_belief_record("a", 1, "two", "lost"),
        make_belief_record("Z", 1, "one", "lost"),      make_belief_record("b", 1, "one", "lost"),
        make_belief_record("c", 2, "one", "localized"), make_belief_record("_", 1, "two", "lost")};
    for (size_t i = 0; i < sizeof records / sizeof *records; i++)
        assert_int_equal(put_belief(records[i]), STORE_OK);
    assert_int_equal(CALL(remove, COLLECTION_BELIEFS, "b", 0), STORE_OK);
    expect_count(COLLECTION_BELIEFS, 4);
    expect_listing((ListQuery){.limit = 9}, "Z_ac");
    expect_listing((ListQuery){.limit = 2}, "Z_");
    expect_listing((ListQuery){.after = "_", .limit = 2}, "ac");
    expect_listing((ListQuery){.map = "one", .limit = 9}, "Zc");
    expect_listing((ListQuery){.status = "lost", .limit = 9}, "Z_a");
    expect_listing((ListQuery){.map = "two", .status = "localized", .limit = 9}, "");
}

constexpr int WRITER_COUNT = 6;
constexpr int COMMITS_PER_WRITER = 20;
static atomic_int failure_count;

// Commits COMMITS_PER_WRITER versions of a shared belief, and as many of the belief `own_id`.
static void *run_writer(void *own_id) {
    for (int64_t commits = 0; commits < COMMITS_PER_WRITER && !failure_count;) {
        int64_t version;
        bool exists;
        failure_count += CALL(version, COLLECTION_BELIEFS, "shared", &version, &exists) != STORE_OK;
        const StoreStatus status =
            put_belief(make_belief_record("shared", version + 1, "m", "lost"));
        if (status == STORE_CONFLICT)
            continue;
        Record own = make_belief_record(own_id, ++commits, "m", "lost");
        failure_count += status != STORE_OK || put_belief(own) != STORE_OK ||
                         CALL(get, COLLECTION_BELIEFS, own_id, is_same, &own) != STORE_OK;
    }
    return nullptr;
}

static void test_each_version_has_one_writer(void **state) {
    (void)state;
    assert_int_equal(put_map("m", 1), STORE_OK);
    char ids[WRITER_COUNT][2] = {"0", "1", "2", "3", "4", "5"};
    pthread_t threads[WRITER_COUNT];
    for (size_t i = 0; i < WRITER_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, run_writer, ids[i]), 0);
    for (size_t i = 0; i < WRITER_COUNT; i++)
        pthread_join(threads[i], nullptr);
    assert_int_equal(failure_count, 0);
    expect_version(COLLECTION_BELIEFS, "shared", (int64_t)WRITER_COUNT * COMMITS_PER_WRITER, true);
    expect_count(COLLECTION_BELIEFS, WRITER_COUNT + 1);
}

#define STORE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(test_versions_increment_and_survive_removal),
        STORE_TEST(test_round_trip_records_of_any_size),
        STORE_TEST(test_belief_prevents_map_removal),
        STORE_TEST(test_update_does_not_undo_removal),
        STORE_TEST(test_list_filters_and_pages_in_byte_order),
        STORE_TEST(test_each_version_has_one_writer),
    };
    open_store = sqlite_store_open;
    const int failures = cmocka_run_group_tests_name("SQLite", tests, nullptr, nullptr);
    open_store = postgres_store_open;
    return failures + cmocka_run_group_tests_name("PostgreSQL", tests, nullptr, nullptr);
}
