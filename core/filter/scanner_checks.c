#include "core/filter/scanner_checks.h"

#include "core/filter/alerts.h"
#include "core/model/free_space.h"

#include <string.h>

// A scanner is covered if its returns from the robot itself outnumber the others by this factor.
constexpr size_t MIN_COVERED_RATIO = 20;
// A scan that arrives again is stale after this much travel, and raises the alert after more. A
// client may well send the latest scan with each of a few odometry messages.
constexpr double STALE_TRAVEL_METRES = 0.02;
constexpr double REPEATED_TRAVEL_METRES = 0.25;

static bool is_blocked(const Scan *scan) {
    size_t near_count = 0;
    size_t far_count = 0;
    for (size_t i = 0; i < scan->range_count; i++) {
        near_count += scan->ranges[i] < ROBOT_RADIUS_METRES;
        far_count += scan->ranges[i] >= ROBOT_RADIUS_METRES;
    }
    return near_count >= MIN_COVERED_RATIO * far_count;
}

// Never 0, which marks an unused entry.
static uint64_t compute_scan_digest(const Scan *scan) {
    uint64_t digest = 0;
    for (size_t i = 0; i < scan->range_count; i++) {
        const double range = isnan(scan->ranges[i]) ? 0 : scan->ranges[i];
        uint64_t bits = 0;
        memcpy(&bits, &range, sizeof bits);
        digest += random_mix(bits + i * RANDOM_STRIDE);
    }
    return digest | 1U;
}

// Returns the travel since `scan` first arrived, and makes it the newest remembered scan.
static double record_scan_digest(relocd_diagnostics_state *diagnostics, const Scan *scan) {
    const uint64_t digest = compute_scan_digest(scan);
    size_t index = 0;
    while (index + 1 < RELOCD_SCAN_DIGEST_COUNT && diagnostics->scans[index].digest != digest)
        index++;
    const double travel =
        diagnostics->scans[index].digest == digest ? diagnostics->scans[index].travel : 0;
    memmove(diagnostics->scans + 1, diagnostics->scans, index * sizeof *diagnostics->scans);
    diagnostics->scans[0].digest = digest;
    diagnostics->scans[0].travel = travel;
    return travel;
}

void age_scan_digests(BeliefState *state, double travel) {
    for (size_t i = 0; i < RELOCD_SCAN_DIGEST_COUNT; i++) {
        double *age = &state->diagnostics.scans[i].travel;
        *age = min_double(*age + travel, 2 * REPEATED_TRAVEL_METRES);
    }
}

size_t select_usable_scans(BeliefState *state, const Perception *perception, Scan *usable) {
    if (perception->scan_count == 0)
        return 0;
    size_t usable_count = 0;
    bool has_blocked = false;
    bool has_repeated = false;
    for (size_t i = 0; i < perception->scan_count; i++) {
        const Scan *scan = &perception->scans[i];
        if (is_blocked(scan)) {
            has_blocked = true;
            continue;
        }
        const double travel = record_scan_digest(&state->diagnostics, scan);
        has_repeated |= travel > REPEATED_TRAVEL_METRES;
        if (travel <= STALE_TRAVEL_METRES)
            usable[usable_count++] = *scan;
    }
    set_alert(state, RELOCD_ALERT_SCANNER_BLOCKED, has_blocked);
    set_alert(state, RELOCD_ALERT_SCAN_REPEATED, has_repeated);
    return usable_count;
}
