// Global localization on behalf of an update.
#pragma once

#include "core/filter/update_context.h"
#include "core/localize/localize.h"

typedef struct {
    const Perception *perception; // or nullptr, for that of the update
    Region region;
    size_t max_count; // of hypotheses
    double min_log_evidence;
    bool is_optional; // it is abandoned with RELOCD_TOO_LARGE if it would take seconds
} SearchRequest;

// The caller frees `result`. It has no hypothesis if the region has no free cell, or if the update
// is cancelled.
Status run_search(UpdateContext *update, const SearchRequest *request, LocalizationResult *result);
