#include "server/work/thread_pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

// The tasks of one call of run_tasks, on its caller's stack.
typedef struct TaskGroup {
    relocd_task task;
    void *argument;
    size_t count;
    atomic_size_t next;
    size_t worker_count;
    LIST_ENTRY(TaskGroup) link;
} TaskGroup;

struct ThreadPool {
    pthread_mutex_t lock;
    pthread_cond_t work_available, worker_finished;
    LIST_HEAD(, TaskGroup) groups;
    bool stopping;
    atomic_size_t spare_cores, busy_workers;
    size_t cores, thread_count;
    pthread_t threads[];
};

static size_t count_idle_workers(void *user_data) {
    ThreadPool *pool = user_data;
    const size_t spare = pool->spare_cores, busy_workers = pool->busy_workers;
    return spare > busy_workers ? spare - busy_workers : 0;
}

static bool run_next_task(TaskGroup *group) {
    const size_t index = group->next++;
    if (index < group->count)
        group->task(group->argument, index);
    return index < group->count;
}

static TaskGroup *find_pending_group(ThreadPool *pool) {
    TaskGroup *group;
    LIST_FOREACH (group, &pool->groups, link)
        if (group->next < group->count)
            break;
    return group;
}

static void *run_worker(void *user_data) {
    ThreadPool *pool = user_data;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        TaskGroup *group = count_idle_workers(pool) ? find_pending_group(pool) : nullptr;
        if (!group) {
            pthread_cond_wait(&pool->work_available, &pool->lock);
            continue;
        }
        group->worker_count++;
        pool->busy_workers++;
        pthread_mutex_unlock(&pool->lock);
        while (pool->busy_workers <= pool->spare_cores && run_next_task(group))
            continue;
        pthread_mutex_lock(&pool->lock);
        pool->busy_workers--;
        if (--group->worker_count == 0)
            pthread_cond_broadcast(&pool->worker_finished);
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

static void run_tasks(void *user_data, relocd_task task, void *argument, size_t count) {
    ThreadPool *pool = user_data;
    TaskGroup group = {.task = task, .argument = argument, .count = count};
    pthread_mutex_lock(&pool->lock);
    LIST_INSERT_HEAD(&pool->groups, &group, link);
    pthread_mutex_unlock(&pool->lock);
    for (size_t woken = 0, idle = count_idle_workers(pool); woken < idle && woken + 1 < count;
         woken++)
        pthread_cond_signal(&pool->work_available);

    while (run_next_task(&group))
        continue;

    pthread_mutex_lock(&pool->lock);
    LIST_REMOVE(&group, link);
    while (group.worker_count)
        pthread_cond_wait(&pool->worker_finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void thread_pool_set_load(ThreadPool *pool, size_t running, size_t waiting) {
    const size_t busy = running ? running : 1; // the caller occupies one core
    const size_t spare = waiting || busy > pool->cores ? 0 : pool->cores - busy;
    if (spare <= atomic_exchange(&pool->spare_cores, spare))
        return;
    // Workers that yielded their cores to a request resume the pending task groups.
    pthread_mutex_lock(&pool->lock);
    if (find_pending_group(pool))
        pthread_cond_broadcast(&pool->work_available);
    pthread_mutex_unlock(&pool->lock);
}

relocd_executor thread_pool_get_executor(ThreadPool *pool) {
    return (relocd_executor){
        .count_idle_workers = count_idle_workers, .run_tasks = run_tasks, .user_data = pool};
}

ThreadPool *thread_pool_create(size_t cores) {
    ThreadPool *pool = calloc(1, sizeof *pool + cores * sizeof(pthread_t));
    if (!pool)
        return nullptr;
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->work_available, nullptr);
    pthread_cond_init(&pool->worker_finished, nullptr);
    pool->cores = cores;
    pool->spare_cores = cores - 1;
    for (; pool->thread_count < cores - 1; pool->thread_count++)
        if (pthread_create(&pool->threads[pool->thread_count], nullptr, run_worker, pool) != 0) {
            thread_pool_destroy(pool);
            return nullptr;
        }
    return pool;
}

void thread_pool_destroy(ThreadPool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work_available);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], nullptr);
    pthread_cond_destroy(&pool->work_available);
    pthread_cond_destroy(&pool->worker_finished);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
