// Hypotheses, and the status that a fleet acts on.
#pragma once

#include "core/base/pose.h"

#include <stddef.h>

typedef relocd_localization_status LocalizationStatus;
typedef relocd_tolerance Tolerance;
typedef relocd_status_thresholds StatusThresholds;
typedef relocd_hypothesis Hypothesis;

static inline StatusThresholds get_default_thresholds(void) {
    return (StatusThresholds){.tolerance = {.distance = 0.5, .angle = 10 * PI / 180},
                              .min_probability = 0.95};
}

static inline bool is_within_tolerance(Tolerance tolerance, Pose a, Pose b) {
    return square(a.x - b.x) + square(a.y - b.y) <= square(tolerance.distance) &&
           fabs(angle_wrap(a.theta - b.theta)) <= tolerance.angle;
}

// `probability` is that of the best hypothesis. An incomplete computation gives no certainty.
static inline LocalizationStatus decide_status(const StatusThresholds *thresholds,
                                               double probability, double off_map_probability,
                                               bool complete) {
    if (!complete)
        return RELOCD_AMBIGUOUS;
    if (off_map_probability > 0.5)
        return RELOCD_LOST;
    return probability >= thresholds->min_probability ? RELOCD_LOCALIZED : RELOCD_AMBIGUOUS;
}
