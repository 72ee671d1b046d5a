#include "tests/allocation/fault_injection.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

// The sanitizers allocate before they are ready to check anything.
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

static atomic_long countdown;
static FILE *real_stderr, *null_stream;

void fault_injection_begin(long nth) {
    if (!null_stream) {
        null_stream = fopen("/dev/null", "we");
        setvbuf(null_stream, nullptr, _IONBF, 0);
    }
    real_stderr = stderr;
    stderr = null_stream;
    countdown = nth;
}

bool fault_injection_end(void) {
    stderr = real_stderr;
    return atomic_exchange(&countdown, 0) <= 0;
}

UNCHECKED static bool should_fail(void) {
    if (countdown <= 0 || atomic_fetch_sub(&countdown, 1) != 1)
        return false;
    errno = ENOMEM;
    return true;
}

// Forwards to the sanitizer's allocator if there is one, and otherwise to glibc's.
#define DECLARE_NEXT_ALLOCATOR(name, ...)                                                          \
    void *sanitizer_##name(__VA_ARGS__) __asm__("__interceptor_" #name) __attribute__((weak));     \
    void *glibc_##name(__VA_ARGS__) __asm__("__libc_" #name)
#define ALLOCATE(name, ...)                                                                        \
    (should_fail()      ? nullptr                                                                  \
     : sanitizer_##name ? sanitizer_##name(__VA_ARGS__)                                            \
                        : glibc_##name(__VA_ARGS__))

DECLARE_NEXT_ALLOCATOR(malloc, size_t);
DECLARE_NEXT_ALLOCATOR(calloc, size_t, size_t);
DECLARE_NEXT_ALLOCATOR(realloc, void *, size_t);
DECLARE_NEXT_ALLOCATOR(memalign, size_t, size_t);

UNCHECKED void *malloc(size_t size) {
    return ALLOCATE(malloc, size);
}

UNCHECKED void *calloc(size_t nmemb, size_t size) {
    return ALLOCATE(calloc, nmemb, size);
}

UNCHECKED void *realloc(void *ptr, size_t size) {
    return ALLOCATE(realloc, ptr, size);
}

UNCHECKED void *aligned_alloc(size_t alignment, size_t size) {
    return ALLOCATE(memalign, alignment, size);
}
