#include "server/system/memory.h"

#include <malloc.h>

void memory_tune(size_t threads) {
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 24 << 20);
    // Each arena retains free memory, and most of the pool's threads are idle at any time.
    mallopt(M_ARENA_MAX, 2 * (int)threads);
}

void memory_release(void) {
    malloc_trim(0);
}
