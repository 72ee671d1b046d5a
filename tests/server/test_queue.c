#include "server/work/queue.h"
#include "tests/support/unit.h"

#include <string.h>

constexpr size_t CORES = 2;
constexpr size_t MAX_WAITING = 3;

static uv_loop_t loop;
static Queue *queue;

// A job that runs until `is_released` is set or it is cancelled.
typedef struct {
    Job job;
    atomic_bool started, is_released;
    bool done, ran;
} Probe;

static void run_probe(void *user_data) {
    Probe *probe = user_data;
    probe->started = true;
    while (!probe->is_released && !probe->job.cancelled)
        uv_sleep(1);
}

static void finish_probe(void *user_data, bool ran) {
    Probe *probe = user_data;
    probe->done = true;
    probe->ran = ran;
}

static bool submit(Probe *probe, QueueClass queue_class, const char *key) {
    *probe = (Probe){.job = {queue_class, key, strlen(key), .run = run_probe, .done = finish_probe,
                             .user_data = probe}};
    return queue_submit(queue, &probe->job);
}

static void release_and_wait(Probe *probe) {
    probe->is_released = true;
    while (!probe->done)
        uv_run(&loop, UV_RUN_ONCE);
}

static size_t count_idle_cores(void) {
    const relocd_executor executor = queue_get_executor(queue);
    return executor.count_idle_workers(executor.user_data);
}

static void test_full_heavy_class_does_not_block_quick_job(void **state) {
    (void)state;
    Probe heavy[CORES + MAX_WAITING], extra, quick;
    for (size_t i = 0; i < CORES + MAX_WAITING; i++)
        assert_true(submit(&heavy[i], QUEUE_HEAVY, ""));
    assert_false(submit(&extra, QUEUE_HEAVY, ""));
    assert_int_equal(queue_count_running(queue, QUEUE_HEAVY), CORES);
    assert_int_equal(queue_count_waiting(queue, QUEUE_HEAVY), MAX_WAITING);
    assert_true(submit(&quick, QUEUE_QUICK, ""));
    release_and_wait(&quick);
    assert_false(heavy[CORES].started);
    for (size_t i = 0; i < CORES + MAX_WAITING; i++)
        release_and_wait(&heavy[i]);
}

static void test_submit_reuses_finished_thread(void **state) {
    (void)state;
    constexpr size_t FULL = CORES + MAX_WAITING;
    Probe probes[FULL + 1];
    for (size_t i = 0; i < FULL; i++)
        assert_true(submit(&probes[i], QUEUE_HEAVY, ""));
    probes[0].is_released = true;
    while (queue_count_running(queue, QUEUE_HEAVY) == CORES)
        uv_sleep(1);
    assert_true(submit(&probes[FULL], QUEUE_HEAVY, ""));
    assert_int_equal(queue_count_running(queue, QUEUE_HEAVY), CORES);
    for (size_t i = 0; i <= FULL; i++)
        release_and_wait(&probes[i]);
}

static void test_equal_keys_run_in_order_across_classes(void **state) {
    (void)state;
    Probe first, second, third, other;
    submit(&first, QUEUE_HEAVY, "Aa");
    submit(&second, QUEUE_QUICK, "Aa");
    submit(&third, QUEUE_HEAVY, "Aa");
    submit(&other, QUEUE_QUICK, "BB"); // same hash as "Aa"
    release_and_wait(&other);
    assert_int_equal(
        queue_count_waiting(queue, QUEUE_QUICK) + queue_count_waiting(queue, QUEUE_HEAVY), 2);
    release_and_wait(&first);
    assert_int_equal(queue_count_running(queue, QUEUE_QUICK), 1);
    assert_false(third.started);
    release_and_wait(&second);
    release_and_wait(&third);
}

static void test_cancelled_job_leaves_queue(void **state) {
    (void)state;
    Probe first, second, third;
    submit(&first, QUEUE_QUICK, "a");
    submit(&second, QUEUE_QUICK, "a");
    submit(&third, QUEUE_QUICK, "a");
    queue_cancel(&second.job);
    assert_true(second.done);
    assert_false(second.ran);
    assert_int_equal(queue_count_running(queue, QUEUE_QUICK), 1);
    queue_cancel(&first.job);
    release_and_wait(&third);
    assert_true(first.done);
    assert_true(first.ran);
    assert_true(third.ran);
    assert_false(second.started);
}

static void test_no_core_is_idle_while_a_job_waits(void **state) {
    (void)state;
    Probe first, second;
    submit(&first, QUEUE_HEAVY, "a");
    assert_int_equal(count_idle_cores(), CORES - 1);
    submit(&second, QUEUE_HEAVY, "a");
    assert_int_equal(count_idle_cores(), 0);
    release_and_wait(&first);
    assert_int_equal(count_idle_cores(), CORES - 1);
    release_and_wait(&second);
}

// Ends only if another thread runs the other index at the same time.
static void wait_at_barrier(void *arrived, size_t index) {
    (void)index;
    ++*(atomic_int *)arrived;
    while (*(atomic_int *)arrived < 2)
        uv_sleep(1);
}

static void count_run(void *runs, size_t index) {
    ((int *)runs)[index]++;
}

static void record_thread(void *threads, size_t index) {
    ((uv_thread_t *)threads)[index] = uv_thread_self();
    uv_sleep(1);
}

static void test_executor_runs_each_task_once(void **state) {
    (void)state;
    const relocd_executor executor = queue_get_executor(queue);
    atomic_int arrived = 0;
    executor.run_tasks(executor.user_data, wait_at_barrier, &arrived, 2);
    constexpr size_t TASKS = 100;
    constexpr int ROUNDS = 300;
    int runs[TASKS] = {};
    for (int round = 0; round < ROUNDS; round++)
        executor.run_tasks(executor.user_data, count_run, runs, TASKS);
    for (size_t i = 0; i < TASKS; i++)
        assert_int_equal(runs[i], ROUNDS);
}

static void test_caller_runs_all_tasks_without_idle_cores(void **state) {
    (void)state;
    Probe busy[CORES];
    for (size_t i = 0; i < CORES; i++)
        submit(&busy[i], QUEUE_HEAVY, "");
    constexpr size_t TASKS = 8;
    uv_thread_t threads[TASKS], self = uv_thread_self();
    const relocd_executor executor = queue_get_executor(queue);
    executor.run_tasks(executor.user_data, record_thread, threads, TASKS);
    for (size_t i = 0; i < TASKS; i++)
        assert_true(uv_thread_equal(&threads[i], &self));
    for (size_t i = 0; i < CORES; i++)
        release_and_wait(&busy[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_full_heavy_class_does_not_block_quick_job),
        cmocka_unit_test(test_submit_reuses_finished_thread),
        cmocka_unit_test(test_equal_keys_run_in_order_across_classes),
        cmocka_unit_test(test_cancelled_job_leaves_queue),
        cmocka_unit_test(test_no_core_is_idle_while_a_job_waits),
        cmocka_unit_test(test_executor_runs_each_task_once),
        cmocka_unit_test(test_caller_runs_all_tasks_without_idle_cores),
    };
    uv_loop_init(&loop);
    queue = queue_create(&loop, CORES, MAX_WAITING);
    const int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    queue_destroy(queue);
    uv_loop_close(&loop);
    return failures;
}
