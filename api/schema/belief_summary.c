#include "api/schema/belief_summary.h"

#include "api/json/write.h"
#include "api/schema/measurement_classes.h"
#include "api/schema/options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static MapReference get_map_reference(const StoredBelief *stored) {
    return (MapReference){.id = stored->map, .revision = stored->map_revision};
}

static PoseEstimate get_pose_estimate(const StoredBelief *stored, const MapReference *map) {
    const relocd_belief_summary *summary = relocd_belief_get_summary(stored->belief);
    return (PoseEstimate){.localization_status = summary->status,
                          .probability = summary->hypotheses[0].probability,
                          .off_map_probability = summary->off_map_probability,
                          .best = summary->hypotheses,
                          .hypotheses = summary->hypotheses,
                          .hypothesis_count = summary->hypothesis_count,
                          .maps = map};
}

// RFC 3339, in UTC.
static void write_time(Buffer *out, const char *key, uint64_t ms) {
    const time_t seconds = (time_t)(ms / 1000);
    struct tm parts;
    if (ms == 0 || !gmtime_r(&seconds, &parts)) {
        json_write_null(out, key);
        return;
    }
    char text[40];
    const size_t length = strftime(text, sizeof text, "\"%FT%T", &parts);
    (void)snprintf(text + length, sizeof text - length, ".%03uZ\"", (unsigned)(ms % 1000));
    json_write_raw(out, key, text);
}

static void write_alerts(Buffer *out, uint32_t alerts) {
    static const char *const names[RELOCD_ALERT_COUNT] = {
        [RELOCD_ALERT_SCANNER_BLOCKED] = "scanner_blocked",
        [RELOCD_ALERT_SCAN_REPEATED] = "scan_repeated",
        [RELOCD_ALERT_ODOMETRY_JUMP] = "odometry_jump",
        [RELOCD_ALERT_ODOMETRY_MISMATCH] = "odometry_mismatch",
        [RELOCD_ALERT_POSE_JUMP] = "pose_jump",
        [RELOCD_ALERT_MAP_MISMATCH] = "map_mismatch"};
    json_begin_array(out, "alerts");
    for (unsigned alert = 0; alert < RELOCD_ALERT_COUNT; alert++)
        if (alerts >> alert & 1U)
            json_write_string(out, nullptr, names[alert]);
    json_end_array(out);
}

void begin_summary(Buffer *out, const char *id, const StoredBelief *stored) {
    const relocd_belief *belief = stored->belief;
    const MapReference map = get_map_reference(stored);
    const PoseEstimate estimate = get_pose_estimate(stored, &map);
    json_begin_object(out, nullptr);
    json_write_string(out, "id", id);
    json_write_integer(out, "version", (uint64_t)stored->version);
    write_pose_estimate(out, &estimate);
    write_alerts(out, relocd_belief_get_summary(belief)->alerts);
    if (stored->idempotency_key.present)
        json_write_integer(out, "sequence", stored->idempotency_key.sequence);
    else
        json_write_null(out, "sequence");
    write_time(out, "updated_at", stored->updated_at);
    write_time(out, "perceived_at", stored->perceived_at);
    json_write_integer(out, "particle_count", relocd_belief_get_particles(belief).count);
    json_write_number(out, "effective_sample_size",
                      relocd_belief_get_summary(belief)->effective_sample_size);
    json_write_number(out, "total_weight", exp(relocd_belief_compute_log_total_weight(belief)));
}

bool is_summary_current(const char *summary, int64_t map_revision) {
    // An id cannot contain a quote, so these match only members.
    static const char key[] = "\"map_revision\":";
    const char *member = strstr(summary, key);
    return member && strtoll(member + strlen(key), nullptr, 10) == map_revision &&
           strstr(member, "\"alerts\":");
}

void write_summary_classification(RequestContext *context, const StoredBelief *stored,
                                  const relocd_map *map, const relocd_perception *perception) {
    const relocd_belief *belief = stored->belief;
    if (perception && !relocd_validate_perception(perception))
        write_classification(context, map, perception, &stored_belief_get_config(stored)->model,
                             relocd_belief_get_summary(belief)->hypotheses[0].pose);
    else
        json_write_null(&context->out, "readings");
}

static void write_report(Buffer *out, const relocd_belief_report *report) {
    json_write_bool(out, "resampled", report->resampled);
    json_write_bool(out, "searched", report->searched);
    if (report->attempt_count == 0)
        return;
    json_write_integer(out, "attempts", report->attempt_count);
    json_write_integer(out, "acceptances", report->acceptance_count);
}

void end_summary(RequestContext *context, const StoredBelief *stored, ResponseOptions options) {
    Buffer *out = &context->out;
    const MapReference map = get_map_reference(stored);
    const PoseEstimate estimate = get_pose_estimate(stored, &map);
    write_exports(out, options.exports, &estimate);
    begin_diagnostics(context, stored->seed, true);
    if (options.report)
        write_report(out, options.report);
    if (options.retry)
        json_write_bool(out, "retry", true);
    json_end_object(out);
    json_end_object(out);
}
