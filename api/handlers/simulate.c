// POST /v1/simulate
#include "api/base/numeric.h"
#include "api/handlers/handlers.h"
#include "api/json/write.h"
#include "api/schema/geometry.h"
#include "api/schema/map_selection.h"
#include "api/schema/options.h"
#include "api/schema/perception.h"

static relocd_scanner_config read_scanner(Field field) {
    relocd_scanner_config config = relocd_get_default_scanner_config();
    if (!field_is_present(field) ||
        !field_expect_object(field, "beams sweep range_max sigma_range sigma_bearing mount"))
        return config;
    config.beam_count =
        field_read_integer_or(field_get(field, "beams"), 1, MAX_BEAMS, config.beam_count);
    config.field_of_view = fmin(field_read_number_or(field_get(field, "sweep"), 0.01,
                                                     MAX_ANGLE_RADIANS, config.field_of_view),
                                TAU);
    config.range_max = field_read_number_or(field_get(field, "range_max"), 0.1,
                                            MAX_BEAM_RANGE_METRES, config.range_max);
    config.sigma_range =
        field_read_number_or(field_get(field, "sigma_range"), 0, 10, config.sigma_range);
    config.sigma_bearing =
        field_read_number_or(field_get(field, "sigma_bearing"), 0, 1, config.sigma_bearing);
    config.mount = read_mount(field_get(field, "mount"), "x y z theta");
    return config;
}

static void write_scan(Buffer *out, const relocd_scan *scan, double range_max) {
    json_begin_object(out, "scan");
    json_write_number(out, "angle_min", scan->angle_min);
    json_write_number(out, "angle_increment", scan->angle_increment);
    json_write_number(out, "range_min", 0);
    json_write_number(out, "range_max", range_max);
    json_write_pose(out, "mount", scan->mount);
    json_begin_array(out, "ranges");
    for (size_t i = 0; i < scan->range_count; i++)
        json_write_metres(out, nullptr, round(scan->ranges[i] * 1e4) / 1e4);
    json_end_array(out);
    json_end_object(out);
}

// Writes at most as many observations as a request's perception may contain.
static void write_observations(Buffer *out, const relocd_perception *perception) {
    json_begin_array(out, "observations");
    for (size_t i = 0; i < perception->observation_count && i < MAX_OBSERVATIONS; i++) {
        const relocd_observation *observation = &perception->observations[i];
        json_begin_object(out, nullptr);
        json_write_metres(out, "range", observation->range);
        json_write_angle(out, "bearing", observation->bearing);
        if (observation->id)
            json_write_string(out, "id", observation->id);
        json_end_object(out);
    }
    json_end_array(out);
}

void handle_simulate(RequestContext *context) {
    const Field body = request_parse_body(context, "map pose scanner seed");
    const Field pose = field_get(body, "pose");
    const uint64_t seed = read_seed(body);
    const relocd_scanner_config scanner = read_scanner(field_get(body, "scanner"));
    const relocd_pose given_pose = field_is_present(pose) ? read_pose(pose) : (relocd_pose){};
    const relocd_map *map = read_map(context, field_get(body, "map")).map;
    if (!map)
        return;
    relocd_simulation simulation;
    const relocd_status status =
        relocd_simulate(&context->library_context, map, &scanner,
                        field_is_present(pose) ? &given_pose : nullptr, seed, &simulation);
    if (status == RELOCD_IMPOSSIBLE)
        field_fail(pose, "is required, because this map has too little open floor to draw one");
    if (!problem_check(&context->problem, status))
        return;

    Buffer *out = &context->out;
    json_begin_object(out, nullptr);
    json_write_pose(out, "pose", simulation.pose);
    json_begin_object(out, "perception");
    if (simulation.perception.scan_count > 0)
        write_scan(out, simulation.perception.scans, scanner.range_max);
    else
        write_observations(out, &simulation.perception);
    json_end_object(out);
    relocd_simulation_free(&simulation);
    begin_diagnostics(context, seed, true);
    json_end_object(out);
    json_end_object(out);
}
