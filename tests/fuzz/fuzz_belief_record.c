// Any record that decodes as a belief must support a summary, an update and encoding.
#include "api/beliefs/record.h"
#include "api/schema/belief_summary.h"

#include "tests/fuzz/fuzz.h"
#include "tests/support/contexts.h"

#include <math.h>
#include <string.h>

static void check_summary(const StoredBelief *stored) {
    Buffer out = {};
    begin_summary(&out, "robot", stored);
    buffer_append_text(&out, "}");
    cJSON *summary = cJSON_Parse(buffer_get_string(&out));
    REQUIRE(summary && is_summary_current(out.data, stored->map_revision));
    cJSON_Delete(summary);
    buffer_free(&out);
}

static void check_round_trip(const StoredBelief *stored) {
    Buffer out = {};
    encode_belief_record(stored, &out);
    StoredBelief decoded = {};
    REQUIRE(decode_belief_record(&decoded, (Bytes){.data = (uint8_t *)out.data, .size = out.size},
                                 &(Problem){}));
    stored_belief_free(&decoded);
    buffer_free(&out);
}

static void check_update(StoredBelief *stored) {
    static relocd_map *room;
    static uint8_t cells[10][14]; // 3 x 2 metres, inside a wall
    if (!room) {
        memset(cells, RELOCD_CELL_OCCUPIED, sizeof cells);
        for (size_t y = 1; y < 9; y++)
            memset(&cells[y][1], RELOCD_CELL_FREE, 12);
        const relocd_grid grid = {14, 10, 0.25, {-0.25, -0.25, 0}, (uint8_t *)cells};
        REQUIRE(relocd_map_create(nullptr, &(relocd_map_layers){.grid = &grid}, &room) ==
                RELOCD_OK);
    }
    const relocd_scan scan = {
        .angle_increment = M_PI_2, .ranges = (double[]){2, 1, 1, 1}, .range_count = 4};
    const relocd_perception perception = {.scan_count = 1, .scans = &scan};
    const relocd_update update_input = {.odometry = &(relocd_pose){10.1, 20, 0.5},
                                        .perception = &perception};
    const relocd_context context = make_cancelling_context(&(int){10});
    relocd_belief *next = nullptr;
    relocd_belief_report report;
    REQUIRE(stored_belief_change_map(stored, room, true) == RELOCD_OK);
    if (relocd_belief_update(&context, stored->belief, room, &update_input, &next, &report) !=
            RELOCD_OK ||
        !report.complete)
        return;
    stored_belief_replace(stored, next);
    if (are_particles_in_range(relocd_belief_get_particles(next)) &&
        stored_belief_is_valid(stored, relocd_belief_get_state(next)))
        check_round_trip(stored);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    StoredBelief stored = {};
    Problem problem = {};
    const bool read = decode_belief_record(&stored, (Bytes){.data = data, .size = size}, &problem);
    REQUIRE(read != problem_is_raised(&problem));
    if (read) {
        check_summary(&stored);
        check_round_trip(&stored);
    }
    // A few bytes can ask for a million particles, which would only slow the fuzzer down.
    if (read && stored_belief_get_config(&stored)->max_particles <= 1000) {
        check_update(&stored);
    }
    stored_belief_free(&stored);
    return 0;
}
