// The summary of a belief in responses and listings.
#pragma once

#include "api/beliefs/stored_belief.h"
#include "api/request/context.h"
#include "api/schema/export.h"

// Opens an object, and writes the members that a listing shows.
void begin_summary(Buffer *out, const char *id, const StoredBelief *stored);

// Returns whether a stored summary is for `map_revision`, and not of format 1, which lacks alerts.
bool is_summary_current(const char *summary, int64_t map_revision);

// Writes `readings` at the belief's pose, or null without a perception.
void write_summary_classification(RequestContext *context, const StoredBelief *stored,
                                  const relocd_map *map, const relocd_perception *perception);

// The options of end_summary, which writes the exports and diagnostics and closes the open summary.
// `report` is nullptr if the filter did not run.
typedef struct {
    const ExportOptions *exports;
    const relocd_belief_report *report;
    bool retry;
} ResponseOptions;

void end_summary(RequestContext *context, const StoredBelief *stored, ResponseOptions options);
