#include "api/beliefs/filter_state.h"

#include "api/base/limits.h"

#include <math.h>

static_assert(RELOCD_COMPONENT_DIMENSION == 5 && RELOCD_OPENING_COUNT == 2 &&
                  RELOCD_SCAN_DIGEST_COUNT == 4 && RELOCD_MAP_PROBE_COUNT == 128,
              "format 2 has these sizes");

static void serialize_component(Serializer serializer, relocd_component *component) {
    component->id = serialize_integer(serializer, component->id, UINT64_MAX);
    component->map_index = serialize_integer(serializer, component->map_index, MAX_REQUEST_MAPS);
    component->particle_count =
        serialize_integer(serializer, component->particle_count, MAX_PARTICLES);
    SERIALIZE(component->log_weight);
    SERIALIZE(component->log_prior_odds);
    SERIALIZE(component->pose);
    SERIALIZE(component->scale_error);
    SERIALIZE(component->heading_drift);
    for (size_t row = 0; row < RELOCD_COMPONENT_DIMENSION; row++) {
        serialize_words(serializer, component->covariance[row], (row + 1) * sizeof(double));
        for (size_t column = 0; column < row; column++)
            component->covariance[column][row] = component->covariance[row][column];
    }
    SERIALIZE(component->inlier_fraction);
    SERIALIZE(component->openings);
}

// Most patches were observed together with the one before.
static void serialize_patch(Serializer serializer, relocd_patch *patch, relocd_patch previous) {
    const bool has_same_origin = patch->origin_x == previous.origin_x &&
                                 patch->origin_y == previous.origin_y &&
                                 patch->odometer == previous.odometer;
    const uint64_t type_and_flag =
        serialize_integer(serializer, 2 * (uint64_t)patch->type + has_same_origin, UINT32_MAX);
    relocd_patch result = previous;
    result.type = (int32_t)(type_and_flag / 2);
    result.x = serialize_difference(serializer, patch->x, previous.x);
    result.y = serialize_difference(serializer, patch->y, previous.y);
    if (type_and_flag % 2 == 0) {
        result.origin_x = serialize_difference(serializer, patch->origin_x, previous.origin_x);
        result.origin_y = serialize_difference(serializer, patch->origin_y, previous.origin_y);
        result.odometer = serialize_difference(serializer, patch->odometer, previous.odometer);
    }
    *patch = result;
}

static void serialize_window(Serializer serializer, relocd_evidence_window *window) {
    SERIALIZE(window->pose);
    SERIALIZE(window->odometer);
    SERIALIZE(window->hit_count);
    SERIALIZE(window->miss_count);
    window->patch_count = serialize_integer(serializer, window->patch_count, RELOCD_MAX_PATCHES);
    for (size_t i = 0; i < window->patch_count; i++)
        serialize_patch(serializer, &window->patches[i],
                        i > 0 ? window->patches[i - 1] : (relocd_patch){});
}

static void serialize_recovery(Serializer serializer, relocd_recovery_state *recovery) {
    SERIALIZE(recovery->unlisted_probability);
    SERIALIZE(recovery->support);
    SERIALIZE(recovery->deficit);
    SERIALIZE(recovery->mean_fit);
    recovery->confirmed_id = serialize_integer(serializer, recovery->confirmed_id, UINT64_MAX);
    recovery->was_kidnapped = serialize_flag(serializer, recovery->was_kidnapped);
    recovery->is_prior_unchecked = serialize_flag(serializer, recovery->is_prior_unchecked);
    recovery->was_lost = serialize_flag(serializer, recovery->was_lost);
    SERIALIZE(recovery->backoff_interval);
    SERIALIZE(recovery->backoff_remaining);
    SERIALIZE(recovery->start_region.x);
    SERIALIZE(recovery->start_region.y);
    SERIALIZE(recovery->start_region.theta);
    SERIALIZE(recovery->start_region.centre);
    SERIALIZE(recovery->start_region.radius);
}

static void serialize_reference_scan(Serializer serializer, relocd_reference_scan *reference) {
    reference->point_count =
        serialize_integer(serializer, reference->point_count, RELOCD_MAX_REFERENCE_POINTS);
    int32_t x = 0;
    int32_t y = 0;
    for (size_t i = 0; i < reference->point_count; i++) {
        x = reference->points[i].x = serialize_difference(serializer, reference->points[i].x, x);
        y = reference->points[i].y = serialize_difference(serializer, reference->points[i].y, y);
        reference->points[i].is_mapped = serialize_flag(serializer, reference->points[i].is_mapped);
    }
    SERIALIZE(reference->odometry_motion);
    SERIALIZE(reference->tracked_motion);
}

static void serialize_diagnostics(Serializer serializer, relocd_diagnostics_state *diagnostics) {
    serialize_reference_scan(serializer, &diagnostics->reference);
    for (size_t i = 0; i < RELOCD_SCAN_DIGEST_COUNT; i++) {
        SERIALIZE(diagnostics->scans[i].digest);
        SERIALIZE(diagnostics->scans[i].travel);
    }
    SERIALIZE(diagnostics->last_delta);
    SERIALIZE(diagnostics->pending_motion);
    diagnostics->is_in_aisle = serialize_flag(serializer, diagnostics->is_in_aisle);
    diagnostics->is_stalled = serialize_flag(serializer, diagnostics->is_stalled);
    SERIALIZE(diagnostics->noise_ratio);
    SERIALIZE(diagnostics->mismatch_metres);
    diagnostics->localized_id =
        serialize_integer(serializer, diagnostics->localized_id, UINT64_MAX);
    const size_t alert_count =
        serialize_integer(serializer, RELOCD_ALERT_COUNT, RELOCD_ALERT_COUNT);
    for (size_t i = 0; i < alert_count; i++)
        diagnostics->alert_durations[i] =
            (uint32_t)serialize_integer(serializer, diagnostics->alert_durations[i], UINT32_MAX);
}

void serialize_filter_state(Serializer serializer, relocd_belief_state *state) {
    state->component_count =
        serialize_integer(serializer, state->component_count, RELOCD_BELIEF_MAX_HYPOTHESES);
    for (size_t i = 0; i < state->component_count; i++)
        serialize_component(serializer, &state->components[i]);
    state->last_component_id = serialize_integer(serializer, state->last_component_id, UINT64_MAX);
    SERIALIZE(state->map_sigma);
    SERIALIZE(state->map_sigma_theta);
    serialize_window(serializer, &state->window);
    serialize_recovery(serializer, &state->recovery);
    serialize_diagnostics(serializer, &state->diagnostics);
    state->fingerprint.is_set = serialize_flag(serializer, state->fingerprint.is_set);
    SERIALIZE(state->fingerprint.centre);
    serialize_bytes(serializer, state->fingerprint.distances, RELOCD_MAP_PROBE_COUNT);
}

// Format 1 has a row of doubles. The pose and the fit at its start are also in the summary, and the
// other values scheduled searches or tempered likelihoods, which the first update now restarts.
void migrate_filter_state(Bytes *bytes, relocd_belief_state *state) {
    constexpr size_t VALUE_COUNT = 32;
    enum { OFF_MAP_PROBABILITY = 4, UNLISTED_PROBABILITY, TRAVEL, MEAN_DEFICIT };
    double values[VALUE_COUNT];
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        values[i] = bytes_read_double(bytes);
        const bool is_fraction = i >= OFF_MAP_PROBABILITY && i <= MEAN_DEFICIT;
        bytes->failed |= is_fraction ? !(values[i] >= 0 && values[i] <= 1) : !isfinite(values[i]);
    }
    if (bytes->failed)
        return;
    relocd_belief_state_reset(state, values[OFF_MAP_PROBABILITY], values[UNLISTED_PROBABILITY]);
    state->recovery.mean_fit = 1 - values[MEAN_DEFICIT];
}
