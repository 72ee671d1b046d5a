#include "core/filter/search.h"

#include <stdatomic.h>

// A search polls for cancellation after each fixed amount of work. This many take a second or two.
constexpr size_t MAX_SEARCH_POLLS = 40'000;

typedef struct {
    const Context *context;
    size_t max_poll_count;
    atomic_size_t poll_count;
} SearchBudget;

static bool is_search_cancelled(void *user_data) {
    SearchBudget *budget = user_data;
    return ++budget->poll_count > budget->max_poll_count || context_is_cancelled(budget->context);
}

Status run_search(UpdateContext *update, const SearchRequest *request, LocalizationResult *result) {
    LocalizeConfig config = relocd_get_default_localize_config();
    config.model = update->state->config.model;
    config.region = request->region;
    config.sample_count = 0;
    config.max_hypotheses = request->max_count;
    config.min_log_evidence = request->min_log_evidence;
    SearchBudget budget = {.context = update->context,
                           .max_poll_count = request->is_optional ? MAX_SEARCH_POLLS : SIZE_MAX};
    Context context = *update->context;
    context.is_cancelled = is_search_cancelled;
    context.user_data = &budget;
    const Status status =
        localize(&context, &update->map, 1,
                 request->perception ? request->perception : update->perception, &config, result);
    update->report.searched = true;
    if (status != RELOCD_OK || result->complete)
        return status == RELOCD_IMPOSSIBLE ? RELOCD_OK : status;
    relocd_localization_result_free(result);
    if (budget.poll_count > budget.max_poll_count)
        return RELOCD_TOO_LARGE;
    update->report.complete = false;
    return RELOCD_OK;
}
