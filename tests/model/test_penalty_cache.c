#include "core/model/penalty_cache.h"
#include "tests/support/unit.h"

static const Context CONTEXT = {};

static LatticeIndex make_index(int number) {
    return (LatticeIndex){number % 37 - 5, number / 37 % 101, number / 3737};
}

static void insert_penalties(PenaltyCache *cache, int first, int end) {
    for (int i = first; i < end; i++) {
        float *penalty = penalty_cache_find(cache, make_index(i));
        assert_true(isnan(*penalty));
        *penalty = (float)i;
    }
}

static void a_cache_keeps_its_entries_and_merges_others(void **) {
    PenaltyCache cache;
    PenaltyCache other;
    assert_ok(penalty_cache_init(&CONTEXT, &cache));
    assert_ok(penalty_cache_init(&CONTEXT, &other));
    insert_penalties(&cache, 0, 5000);
    insert_penalties(&other, 4000, 9000);
    penalty_cache_merge(&cache, &other);
    assert_int_equal(cache.count, 9000);
    for (int i = 0; i < 9000; i++)
        assert_close(*penalty_cache_find(&cache, make_index(i)), i, 0);
    penalty_cache_free(&cache);
    penalty_cache_free(&other);
}

static void a_full_cache_is_cleared(void **) {
    PenaltyCache cache;
    assert_ok(penalty_cache_init(&CONTEXT, &cache));
    insert_penalties(&cache, 0, 300000);
    assert_compare(cache.capacity, <, 300000);
    assert_true(isnan(*penalty_cache_find(&cache, make_index(0))));
    assert_close(*penalty_cache_find(&cache, make_index(299999)), 299999, 0);
    penalty_cache_free(&cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cache_keeps_its_entries_and_merges_others),
        cmocka_unit_test(a_full_cache_is_cleared)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
