// Runs the parallel tasks of a job on the cores that no request is using.
#pragma once

#include "core/relocd.h"

typedef struct ThreadPool ThreadPool;

// Starts `cores` - 1 idle threads. Returns nullptr on failure.
ThreadPool *thread_pool_create(size_t cores);
// No job may be running.
void thread_pool_destroy(ThreadPool *pool);

// Workers start no task while `waiting` > 0, or on a core that one of `running` jobs needs.
void thread_pool_set_load(ThreadPool *pool, size_t running, size_t waiting);

relocd_executor thread_pool_get_executor(ThreadPool *pool);
