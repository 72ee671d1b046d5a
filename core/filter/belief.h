// What is believed about one robot: a mixture of components that notices when it is wrong, and
// finds the robot again. docs/beliefs.md describes the method.
//
// No function changes a belief. Each change makes a new one, which the caller frees with
// belief_free, so a failed or cancelled change leaves the old one as it was. After a failure the
// new one has no particles. The statuses are those of the public functions in relocd.h.
#pragma once

#include "core/base/context.h"
#include "core/filter/resample.h"
#include "core/map/map.h"
#include "core/model/motion.h"
#include "core/model/perception.h"

typedef relocd_belief_config BeliefConfig;
typedef relocd_belief_summary BeliefSummary;
typedef relocd_belief_state BeliefState;
typedef relocd_belief_start BeliefStart;
typedef relocd_belief_report BeliefReport;
typedef relocd_update BeliefUpdate;

typedef struct relocd_belief {
    BeliefState state;
    Particles particles;
} Belief;

void belief_free(Belief *belief);

Status belief_create(const BeliefConfig *config, const Map *map, const BeliefStart *start,
                     const Context *context, Belief *belief, BeliefReport *report);

Status belief_update(const Belief *belief, const Map *map, const BeliefUpdate *request,
                     const Context *context, Belief *next, BeliefReport *report);

// Recomputes the summary from the rest.
Status belief_summarize(const Context *context, Belief *belief);

Status belief_change_map(const Context *context, const Belief *belief, const Map *map,
                         bool is_revision, Belief *next);

// The belief as `count` > 0 particles of equal weight. A fixed count becomes `count`.
Status belief_resample(const Context *context, const Belief *belief, size_t count, Belief *next);

// The belief with each pose p moved to pose_compose(transform, p).
Status belief_transform(const Context *context, const Belief *belief, Pose transform, Belief *next);
