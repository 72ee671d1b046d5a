#include "server/system/cpus.h"
#include "server/system/files.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/unit.h"

#include <limits.h>
#include <stdio.h>

static char *root;

static void write_file(const char *directory, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, directory);
    assert_true(files_create_directory(path));
    snprintf(path, sizeof path, "%s/%s/%s", root, directory, name);
    assert_true(files_write_private(path, text));
}

static size_t get_quota(const char *membership) {
    write_file("", "membership", membership);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/membership", root);
    return cpus_get_quota(path, root);
}

static void test_quota_is_minimum_over_ancestors(void **state) {
    (void)state;
    write_file("fleet/relocd", "cpu.max", "max 100000");
    assert_int_equal(get_quota("0::/fleet/relocd"), SIZE_MAX);
    write_file("fleet", "cpu.max", "250000 100000");
    assert_int_equal(get_quota("0::/fleet/relocd"), 3);
    write_file("", "cpu.max", "50000 100000");
    assert_int_equal(get_quota("0::/"), 1);
}

static void test_cgroup_v1_in_container(void **state) {
    (void)state;
    const char *membership = "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc";
    write_file("cpu,cpuacct", "cpu.cfs_period_us", "100000");
    write_file("cpu,cpuacct", "cpu.cfs_quota_us", "-1");
    assert_int_equal(get_quota(membership), SIZE_MAX);
    write_file("cpu,cpuacct", "cpu.cfs_quota_us", "200000");
    assert_int_equal(get_quota(membership), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_quota_is_minimum_over_ancestors),
                                       cmocka_unit_test(test_cgroup_v1_in_container)};
    root = temporary_directory_create();
    const int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    temporary_directory_remove(root);
    return failures;
}
