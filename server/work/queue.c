#include "server/work/queue.h"

#include "server/work/thread_pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Quick jobs spend much of their time waiting for the disk, and all that wait share one sync.
constexpr int EXTRA_QUICK_THREADS = 8;
constexpr size_t BUCKET_COUNT = 1024;

typedef TAILQ_HEAD(JobList, Job) JobList;

typedef struct {
    JobList ready;
    size_t threads;
    atomic_size_t waiting, running;
} ClassState;

struct Queue {
    uv_loop_t *loop;
    ThreadPool *pool;
    size_t max_waiting;
    ClassState classes[QUEUE_CLASS_COUNT];
    JobList buckets[BUCKET_COUNT]; // every job with a key, in order of arrival
};

static void do_nothing(uv_work_t *work) {
    (void)work;
}

// libuv would start its threads at the first request, and abort then if it could not.
static bool start_pool(uv_loop_t *loop, size_t threads) {
    char size[24];
    snprintf(size, sizeof size, "%zu", threads);
    uv_work_t work;
    if (setenv("UV_THREADPOOL_SIZE", size, true) != 0 ||
        uv_queue_work(loop, &work, do_nothing, nullptr) != 0)
        return false;
    uv_run(loop, UV_RUN_DEFAULT);
    return true;
}

Queue *queue_create(uv_loop_t *loop, size_t cores, size_t max_waiting) {
    Queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return nullptr;
    queue->loop = loop;
    queue->max_waiting = max_waiting;
    queue->classes[QUEUE_HEAVY].threads = cores;
    queue->classes[QUEUE_QUICK].threads = cores + EXTRA_QUICK_THREADS;
    for (QueueClass queue_class = QUEUE_QUICK; queue_class <= QUEUE_HEAVY; queue_class++)
        TAILQ_INIT(&queue->classes[queue_class].ready);
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        TAILQ_INIT(&queue->buckets[i]);
    if (start_pool(loop, queue->classes[QUEUE_HEAVY].threads + queue->classes[QUEUE_QUICK].threads))
        queue->pool = thread_pool_create(cores);
    if (queue->pool)
        return queue;
    free(queue);
    return nullptr;
}

void queue_destroy(Queue *queue) {
    if (queue)
        thread_pool_destroy(queue->pool);
    free(queue);
}

static JobList *get_bucket(const Job *job) {
    size_t hash = 0;
    for (size_t i = 0; i < job->key_length; i++)
        hash = hash * 31 + (unsigned char)job->key[i];
    return &job->queue->buckets[hash % BUCKET_COUNT];
}

static Job *find_oldest_with_key(const Job *job) {
    Job *other;
    TAILQ_FOREACH (other, get_bucket(job), in_bucket)
        if (other->key_length == job->key_length &&
            memcmp(other->key, job->key, job->key_length) == 0)
            break;
    return other;
}

static void make_ready(Job *job) {
    job->state = JOB_READY;
    TAILQ_INSERT_TAIL(&job->queue->classes[job->queue_class].ready, job, in_class);
}

static void release_key(Job *job) {
    if (!job->key_length)
        return;
    TAILQ_REMOVE(get_bucket(job), job, in_bucket);
    Job *next = find_oldest_with_key(job);
    if (next && next->state == JOB_BLOCKED)
        make_ready(next);
}

static void on_work(uv_work_t *work) {
    Job *job = work->data;
    job->run(job->user_data);
    job->queue->classes[job->queue_class].running--;
}

static void after_work(uv_work_t *work, int status);

static void start_ready_jobs(Queue *queue) {
    ClassState *quick = &queue->classes[QUEUE_QUICK], *heavy = &queue->classes[QUEUE_HEAVY];
    JobList starting = TAILQ_HEAD_INITIALIZER(starting);
    Job *job;
    for (ClassState *class_state = quick; class_state <= heavy; class_state++)
        while (class_state->running < class_state->threads &&
               (job = TAILQ_FIRST(&class_state->ready))) {
            TAILQ_REMOVE(&class_state->ready, job, in_class);
            TAILQ_INSERT_TAIL(&starting, job, in_class);
            class_state->waiting--;
            class_state->running++;
        }
    // Sets the load first, since a job may count idle workers as soon as it starts.
    thread_pool_set_load(queue->pool, quick->running + heavy->running,
                         quick->waiting + heavy->waiting);
    TAILQ_FOREACH (job, &starting, in_class) {
        job->state = JOB_RUNNING;
        job->work.data = job;
        uv_queue_work(queue->loop, &job->work, on_work, after_work);
    }
}

static void finish_job(Job *job) {
    release_key(job);
    start_ready_jobs(job->queue);
    job->done(job->user_data, job->state == JOB_RUNNING);
}

static void after_work(uv_work_t *work, int status) {
    (void)status;
    finish_job(work->data);
}

bool queue_submit(Queue *queue, Job *job) {
    ClassState *class_state = &queue->classes[job->queue_class];
    // Under overload, one loop iteration accepts thousands of requests, and threads that have
    // finished must not stay idle until it ends.
    if (class_state->waiting > 0)
        start_ready_jobs(queue);
    if (class_state->waiting >= queue->max_waiting)
        return false;
    class_state->waiting++;
    job->queue = queue;
    job->state = JOB_BLOCKED;
    if (job->key_length)
        TAILQ_INSERT_TAIL(get_bucket(job), job, in_bucket);
    if (!job->key_length || find_oldest_with_key(job) == job)
        make_ready(job);
    start_ready_jobs(queue);
    return true;
}

void queue_cancel(Job *job) {
    job->cancelled = true;
    if (job->state == JOB_RUNNING)
        return;
    ClassState *class_state = &job->queue->classes[job->queue_class];
    if (job->state == JOB_READY)
        TAILQ_REMOVE(&class_state->ready, job, in_class);
    class_state->waiting--;
    finish_job(job);
}

relocd_executor queue_get_executor(Queue *queue) {
    return thread_pool_get_executor(queue->pool);
}

size_t queue_count_waiting(const Queue *queue, QueueClass queue_class) {
    return queue->classes[queue_class].waiting;
}

size_t queue_count_running(const Queue *queue, QueueClass queue_class) {
    return queue->classes[queue_class].running;
}
