// The resources of one job: instruction set, cancellation, threads and memory. The core has no
// clock, threads or heap of its own. A zeroed Context is unlimited, baseline and serial.
#pragma once

#include "core/base/isa.h"
#include "core/base/pose.h"
#include "core/base/status.h"

typedef relocd_context Context;
typedef relocd_executor Executor;

static inline bool context_is_cancelled(const Context *context) {
    return context->is_cancelled && context->is_cancelled(context->user_data);
}

// Returns the number of workers to use, including the calling thread: at most `max_count`.
static inline size_t executor_count_workers(const Executor *executor, size_t max_count) {
    return max_count > 1 && executor->count_idle_workers
               ? min_size(max_count, 1 + executor->count_idle_workers(executor->user_data))
               : 1;
}

// Runs task(argument, i) for each i < `worker_count`, which executor_count_workers returned.
static inline void executor_run(const Executor *executor, relocd_task task, void *argument,
                                size_t worker_count) {
    if (worker_count > 1)
        executor->run_tasks(executor->user_data, task, argument, worker_count);
    else
        task(argument, 0);
}

// The allocation functions return an array of `count` items of `item_size` bytes, charged to the
// context's quota until memory_free. They return nullptr if the size overflows, the quota is used
// up or the heap is exhausted. `count` may be 0.
[[nodiscard]] void *context_allocate(const Context *context, size_t count, size_t item_size);
[[nodiscard]] void *context_allocate_zeroed(const Context *context, size_t count, size_t item_size);
// `alignment` is a power of two. The result cannot be reallocated.
[[nodiscard]] void *context_allocate_aligned(const Context *context, size_t count, size_t item_size,
                                             size_t alignment);
// `items` may be nullptr. After a failure it is still valid.
[[nodiscard]] void *context_reallocate(const Context *context, void *items, size_t count,
                                       size_t item_size);

// Accepts nullptr. Needs no context, as each block records its quota.
void memory_free(void *items);
