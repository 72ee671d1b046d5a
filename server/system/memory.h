// Tunes glibc's allocator, so that a request's scratch memory stays mapped for the next request,
// while the memory that a large job frees is returned to the system.
#pragma once

#include <stddef.h>

// Call before starting any thread.
void memory_tune(size_t threads);

// Returns all free memory to the system. Takes milliseconds, so call it only on a worker.
void memory_release(void);
