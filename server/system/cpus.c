#include "server/system/cpus.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <uv.h>

// Reads the first two integers of a file. One that is missing or "max" is 0.
static void read_numbers(const char *directory, const char *name, long *first, long *second) {
    char path[2 * PATH_MAX], text[64] = "";
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(text, sizeof text, file))
            text[0] = '\0';
        fclose(file);
    }
    char *rest;
    *first = strtol(text, &rest, 10);
    *second = strtol(rest, nullptr, 10);
}

static size_t get_group_quota(const char *directory, bool unified) {
    long quota, period, unused;
    if (unified) {
        read_numbers(directory, "cpu.max", &quota, &period);
    } else {
        read_numbers(directory, "cpu.cfs_quota_us", &quota, &unused);
        read_numbers(directory, "cpu.cfs_period_us", &period, &unused);
    }
    return quota > 0 && period > 0 ? (size_t)((quota + period - 1) / period) : SIZE_MAX;
}

// A line is "0::/path" for cgroup v2, and such as "4:cpu,cpuacct:/path" for v1.
static size_t get_hierarchy_quota(char *line, const char *mount) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    if (!group)
        return SIZE_MAX;
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s/%s%s", mount, controllers, group);
    size_t min_quota = SIZE_MAX;
    for (char *end = strchr(directory, '\0'); end && end > directory + strlen(mount);
         end = strrchr(directory, '/')) {
        *end = '\0';
        const size_t quota = get_group_quota(directory, !*controllers);
        min_quota = MIN(min_quota, quota);
    }
    return min_quota;
}

size_t cpus_get_quota(const char *membership, const char *mount) {
    size_t min_quota = SIZE_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return min_quota;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        const size_t quota = get_hierarchy_quota(line, mount);
        min_quota = MIN(min_quota, quota);
    }
    fclose(file);
    return min_quota;
}

size_t cpus_count_available(void) {
    const size_t quota = cpus_get_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    const size_t affinity = uv_available_parallelism();
    return MIN(quota, affinity);
}
