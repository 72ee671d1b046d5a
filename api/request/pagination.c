#include "api/request/pagination.h"

#include "api/base/text.h"
#include "api/json/write.h"

#include <stdio.h>
#include <string.h>

constexpr size_t DEFAULT_PAGE_SIZE = 100;

typedef struct {
    Buffer *out;
    size_t remaining;
    char last[MAX_ID_LENGTH + 1];
    bool has_more;
} Page;

static bool add_to_page(void *user_data, const Record *record) {
    Page *page = user_data;
    page->has_more = page->remaining == 0;
    if (page->has_more)
        return true;
    page->remaining--;
    json_write_raw(page->out, nullptr, record->summary);
    (void)snprintf(page->last, sizeof page->last, "%s", record->id);
    return true;
}

const char *get_list_parameter(const RequestContext *context, const char *name) {
    const char *text = request_get_query(context, name);
    return text && *text ? text : nullptr;
}

void respond_with_page(RequestContext *context, ListFunction list, const char *key,
                       ListQuery filter) {
    Page page = {.out = &context->out,
                 .remaining = request_get_query_integer(context, "limit", 1, MAX_PAGE_SIZE,
                                                        DEFAULT_PAGE_SIZE)};
    filter.after = get_list_parameter(context, "after");
    filter.limit = page.remaining + 1; // the extra record indicates another page
    if (filter.after && !text_is_id(filter.after, strlen(filter.after)))
        problem_raise(&context->problem, ERROR_INVALID_QUERY, "",
                      "The query's `after` must be the `next` of the page before.");
    if (!request_is_ok(context))
        return;
    json_begin_object(page.out, nullptr);
    json_begin_array(page.out, key);
    problem_check_store(&context->problem, list(context, &filter, add_to_page, &page));
    json_end_array(page.out);
    json_write_string(page.out, "next", page.has_more ? page.last : nullptr);
    json_end_object(page.out);
}
