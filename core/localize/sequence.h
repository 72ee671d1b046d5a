// Merges the perceptions of a short drive into one, in the frame of the last.
//
// Each step is placed by odometry and, if it has scans or points, by scan matching against the
// later steps. Its measurements carry the remaining uncertainty as extra noise. The likelihood then
// selects endpoints evenly over the union of the scans, so each piece of surface counts once,
// however often it was seen. Likewise, only the newest measurement of each landmark is kept.
#pragma once

#include "core/base/context.h"
#include "core/model/perception.h"

// `perception` points to the arrays, and borrows the ranges and ids of the steps.
typedef struct {
    Perception perception;
    Scan *scans;
    Point *points;
    Observation *observations;
} MergedPerception;

// `previous_steps` are oldest first. Those before a step whose scan contradicts its odometry, or
// whose pose has become too uncertain, are omitted. The caller frees `merged`, also after a
// failure.
Status merge_steps(const Context *context, const relocd_step *previous_steps, size_t step_count,
                   const relocd_step *current, MergedPerception *merged);

void merged_perception_free(MergedPerception *merged);
