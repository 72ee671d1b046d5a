#include "core/search/parallel_search.h"

#include "core/search/envelope_levels.h"
#include "core/search/merge.h"

constexpr int MAX_WORKERS = 8;

// With fewer leaves per worker, a search ends before another worker is useful.
constexpr double MIN_LEAVES_PER_WORKER = 3e8;

typedef struct {
    GridSearch searches[MAX_WORKERS];
    Posterior copies[MAX_WORKERS]; // a posterior belongs to one thread
} Workers;

static void run_worker(void *argument, size_t worker) {
    Workers *workers = argument;
    GridSearch *search = &workers->searches[worker];
    if (worker > 0) {
        search->leaves.posterior = &workers->copies[worker];
        search->status = posterior_init(search->plan->context, &workers->copies[worker],
                                        &workers->searches[0].leaves.posterior->config);
    }
    if (search->status == RELOCD_OK)
        grid_search_run(search, worker);
}

Status run_parallel_search(Posterior *posterior, SearchPlan *plan, Envelope *envelope,
                           bool *complete) {
    const Executor *executor = &plan->context->executor;
    const double leaves = count_possible_leaves(posterior);
    plan->worker_count = executor_count_workers(
        executor, (size_t)clamp(leaves / MIN_LEAVES_PER_WORKER + 1, 1, MAX_WORKERS));
    Workers workers = {.searches[0].leaves.posterior = posterior};
    for (size_t w = 0; w < plan->worker_count; w++)
        workers.searches[w].plan = plan;
    executor_run(executor, run_worker, &workers, plan->worker_count);

    Status status = RELOCD_OK;
    for (size_t w = 0; w < plan->worker_count; w++) {
        status = status == RELOCD_OK ? workers.searches[w].status : status;
        *complete &= !workers.searches[w].is_interrupted;
        if (workers.copies[w].likelihood)
            likelihood_merge_cache(posterior->likelihood, workers.copies[w].likelihood);
    }
    if (status == RELOCD_OK)
        status = merge_results(workers.searches, envelope, complete);
    if (status == RELOCD_OK && plan->is_exact && *complete) {
        status = add_envelope_levels(workers.searches, envelope);
        if (status != RELOCD_OK)
            envelope_free(envelope);
    }
    for (size_t w = 0; w < plan->worker_count; w++) {
        memory_free(workers.searches[w].leaves.kept);
        memory_free(workers.searches[w].visited.nodes);
        posterior_free(&workers.copies[w]);
    }
    return status;
}
