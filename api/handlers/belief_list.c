// GET /v1/beliefs
//
// Replacing a map writes to no belief, so a stored summary may refer to an earlier revision. The
// listing recomputes those summaries, as a GET would.
#include "api/base/bytes.h"
#include "api/base/text.h"
#include "api/handlers/handlers.h"
#include "api/json/write.h"
#include "api/repository/beliefs.h"
#include "api/request/pagination.h"
#include "api/schema/belief_summary.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

constexpr size_t BATCH_RECORD_COUNT = 256;
constexpr size_t MAX_CACHED_REVISIONS = 64;

typedef struct {
    RequestContext *context;
    const ListQuery *filter;
    RecordReader read;
    void *user_data;
    size_t remaining; // records that may still be emitted

    // A listing's reader may not call the store, so each batch is copied first.
    Buffer batch;
    size_t batch_count;
    char after[MAX_ID_LENGTH + 1];

    struct {
        char id[MAX_ID_LENGTH + 1];
        int64_t revision;
    } maps[MAX_CACHED_REVISIONS];
    size_t lookup_count;
} ListCursor;

static bool add_to_batch(void *user_data, const Record *record) {
    ListCursor *cursor = user_data;
    if (!record->map || !record->status)
        return false;
    bytes_write_text(&cursor->batch, record->id);
    bytes_write_text(&cursor->batch, record->map);
    bytes_write_text(&cursor->batch, record->status);
    bytes_write_text(&cursor->batch, record->summary);
    cursor->batch_count++;
    return true;
}

static Record read_from_batch(Bytes *batch) {
    Record record = {.id = bytes_read_text(batch)};
    record.map = bytes_read_text(batch);
    record.status = bytes_read_text(batch);
    record.summary = bytes_read_text(batch);
    return record;
}

static int64_t get_map_revision(ListCursor *cursor, const char *id) {
    for (size_t i = 0; i < MAX_CACHED_REVISIONS && i < cursor->lookup_count; i++)
        if (strcmp(cursor->maps[i].id, id) == 0)
            return cursor->maps[i].revision;
    const size_t slot = cursor->lookup_count++ % MAX_CACHED_REVISIONS;
    (void)snprintf(cursor->maps[slot].id, sizeof cursor->maps[slot].id, "%s", id);
    load_map_revision(cursor->context, id, &cursor->maps[slot].revision);
    return cursor->maps[slot].revision;
}

static bool matches_filter(const char *filter, const char *value) {
    return !filter || strcmp(filter, value) == 0;
}

static void emit_record(ListCursor *cursor, const Record *record) {
    if (!matches_filter(cursor->filter->status, record->status) ||
        !matches_filter(cursor->filter->map, record->map))
        return;
    cursor->remaining--;
    if (!cursor->read(cursor->user_data, record))
        problem_check_store(&cursor->context->problem, STORE_FAILED);
}

static void emit_recomputed(ListCursor *cursor, const char *id) {
    RequestContext *context = cursor->context;
    StoredBelief stored = {};
    Buffer summary = {};
    const StoreStatus status = load_belief_by_id(context, id, &stored);
    if (status != STORE_NOT_FOUND && problem_check_store(&context->problem, status) &&
        refresh_map_revision(context, &stored)) {
        begin_summary(&summary, id, &stored);
        json_end_object(&summary);
        const Record record = {.id = id,
                               .map = stored.map,
                               .status = get_status_name(stored_belief_get_status(&stored)),
                               .summary = buffer_get_string(&summary)};
        if (record.summary)
            emit_record(cursor, &record);
        else
            problem_raise_out_of_memory(&context->problem);
    }
    buffer_free(&summary);
    stored_belief_free(&stored);
}

static void emit_batch(ListCursor *cursor) {
    Bytes batch = {.data = (const uint8_t *)cursor->batch.data, .size = cursor->batch.size};
    for (size_t i = 0;
         i < cursor->batch_count && cursor->remaining > 0 && request_is_ok(cursor->context); i++) {
        const Record record = read_from_batch(&batch);
        (void)snprintf(cursor->after, sizeof cursor->after, "%s", record.id);
        if (is_summary_current(record.summary, get_map_revision(cursor, record.map)))
            emit_record(cursor, &record);
        else
            emit_recomputed(cursor, record.id);
    }
}

static StoreStatus list_beliefs(RequestContext *context, const ListQuery *filter, RecordReader read,
                                void *user_data) {
    ListCursor cursor = {.context = context,
                         .filter = filter,
                         .read = read,
                         .user_data = user_data,
                         .remaining = filter->limit};
    ListQuery listing = *filter;
    listing.limit = filter->status ? BATCH_RECORD_COUNT : MIN(filter->limit, BATCH_RECORD_COUNT);
    // A belief with any stored status may be ambiguous if its map has been replaced.
    if (matches_filter(filter->status, get_status_name(RELOCD_AMBIGUOUS)))
        listing.status = nullptr;
    do {
        cursor.batch.size = cursor.batch_count = 0;
        problem_check_store(&context->problem,
                            context->store->methods->list(context->store, COLLECTION_BELIEFS,
                                                          &listing, add_to_batch, &cursor));
        if (cursor.batch.failed)
            problem_raise_out_of_memory(&context->problem);
        emit_batch(&cursor);
        listing.after = cursor.after;
    } while (request_is_ok(context) && cursor.batch_count == listing.limit && cursor.remaining > 0);
    buffer_free(&cursor.batch);
    return STORE_OK;
}

void handle_belief_list(RequestContext *context) {
    const ListQuery filter = {.map = get_list_parameter(context, "map"),
                              .status = get_list_parameter(context, "status")};
    if (filter.map && !text_is_id(filter.map, strlen(filter.map)))
        problem_raise(&context->problem, ERROR_INVALID_QUERY, "",
                      "The query's `map` must be " ID_RULE ".");
    if (filter.status && text_find_word("localized ambiguous lost", filter.status) < 0)
        problem_raise(&context->problem, ERROR_INVALID_QUERY, "",
                      "The query's `status` must be localized, ambiguous or lost.");
    respond_with_page(context, list_beliefs, "beliefs", filter);
}
