// Raising and clearing the alerts of a belief.
#pragma once

#include "core/filter/belief.h"

// For a condition, which each perception evaluates again.
static inline void set_alert(BeliefState *state, relocd_alert alert, bool is_raised) {
    state->diagnostics.alert_durations[alert] = is_raised;
}

// For an event. It stays raised for several perceptions, so that a client that polls sees it.
static inline void raise_event_alert(BeliefState *state, relocd_alert alert) {
    constexpr uint32_t EVENT_PERCEPTION_COUNT = 10;
    state->diagnostics.alert_durations[alert] = EVENT_PERCEPTION_COUNT;
}

// Counts one perception off each raised event.
static inline void age_event_alerts(BeliefState *state) {
    uint32_t *durations = state->diagnostics.alert_durations;
    durations[RELOCD_ALERT_ODOMETRY_JUMP] -= durations[RELOCD_ALERT_ODOMETRY_JUMP] > 0;
    durations[RELOCD_ALERT_POSE_JUMP] -= durations[RELOCD_ALERT_POSE_JUMP] > 0;
}

static inline bool is_alert_raised(const BeliefState *state, relocd_alert alert) {
    return state->diagnostics.alert_durations[alert] > 0;
}
