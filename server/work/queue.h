// Admits jobs to libuv's thread pool. Each queue class has its own threads, so heavy jobs never
// delay a quick one. Unless noted, call these functions on the loop's thread.
#pragma once

#include "api/api.h"

#include <stdatomic.h>
#include <sys/queue.h>
#include <uv.h>

typedef struct Queue Queue;

// The caller owns the job, and keeps it until `done`.
typedef struct Job {
    QueueClass queue_class;
    // Jobs with equal keys run one at a time, in order of arrival. A length of 0 is no key.
    const char *key;
    size_t key_length;
    void (*run)(void *user_data);            // on a worker
    void (*done)(void *user_data, bool ran); // on the loop
    void *user_data;
    atomic_bool cancelled;

    // The remaining members are private.
    enum { JOB_BLOCKED, JOB_READY, JOB_RUNNING } state;
    Queue *queue;
    uv_work_t work;
    TAILQ_ENTRY(Job) in_class, in_bucket;
} Job;

// Starts libuv's process-wide pool, so `loop` must still be empty. Returns nullptr on failure.
Queue *queue_create(uv_loop_t *loop, size_t cores, size_t max_waiting);
void queue_destroy(Queue *queue);

// Returns false if `max_waiting` jobs of the same class are waiting.
bool queue_submit(Queue *queue, Job *job);

// Sets `job->cancelled`. A job that has not started is removed, and its `done` is called first.
void queue_cancel(Job *job);

// These are thread-safe.
relocd_executor queue_get_executor(Queue *queue);
size_t queue_count_waiting(const Queue *queue, QueueClass queue_class);
size_t queue_count_running(const Queue *queue, QueueClass queue_class);
