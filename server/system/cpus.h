// How many cores this process may use.
#pragma once

#include <stddef.h>

// Returns the minimum of the CPU affinity count and the cgroup quota.
size_t cpus_count_available(void);

// Returns the lowest quota, rounded up to whole cores, of the cgroups that the file `membership`
// lists and of their ancestors under `mount`. Returns SIZE_MAX if there is none.
size_t cpus_get_quota(const char *membership, const char *mount);
