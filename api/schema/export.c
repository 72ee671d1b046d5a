#include "api/schema/export.h"

#include "api/base/numeric.h"
#include "api/json/write.h"
#include "api/schema/options.h"

#include <inttypes.h>
#include <stdio.h>

static const char *read_name(Field object, const char *member, const char *default_value) {
    return field_read_string_or(field_get(object, member), MAX_NAME_LENGTH, default_value);
}

ExportOptions read_export_options(Field body) {
    ExportOptions exports = {};
    const Field field = field_get(body, "forward");
    if (!field_is_present(field) || !field_expect_object(field, "ros vda5050 open_rmf"))
        return exports;
    const Field ros = field_get(field, "ros");
    exports.ros.is_requested = field_is_present(ros) && field_expect_object(ros, "frame_id");
    exports.ros.frame_id = read_name(ros, "frame_id", "map");

    const Field vda = field_get(field, "vda5050");
    if (field_is_present(vda) &&
        field_expect_object(vda, "version map_id last_node_id action_id")) {
        exports.vda5050.version = (int)field_read_integer(field_get(vda, "version"), 2, 3);
        exports.vda5050.map_id = read_name(vda, "map_id", nullptr);
        exports.vda5050.last_node_id = read_name(vda, "last_node_id", "");
        exports.vda5050.action_id = read_name(vda, "action_id", nullptr);
        (void)snprintf(exports.vda5050.generated_id, sizeof exports.vda5050.generated_id,
                       "relocd-%016" PRIx64, read_entropy(body.document->problem));
    }

    const Field rmf = field_get(field, "open_rmf");
    exports.open_rmf.is_requested = field_is_present(rmf) && field_expect_object(rmf, "map");
    exports.open_rmf.map = read_name(rmf, "map", nullptr);
    return exports;
}

static const char *get_map_name(const char *given, const PoseEstimate *estimate) {
    const char *name = given ? given : estimate->maps[estimate->best->map_index].id;
    return name ? name : "map";
}

// Opens object `key` if the robot is localized. Otherwise writes null and returns false.
static bool begin_command(Buffer *out, const char *key, const PoseEstimate *estimate) {
    const bool localized = estimate->best && estimate->localization_status == RELOCD_LOCALIZED;
    if (localized)
        json_begin_object(out, key);
    else
        json_write_null(out, key);
    return localized;
}

// geometry_msgs/PoseWithCovarianceStamped. Its stamp is omitted, since its member names differ
// between ROS 1 and 2; both default to zero, which means the latest transform.
static void write_ros(Buffer *out, const ExportOptions *exports, const PoseEstimate *estimate) {
    if (!begin_command(out, "ros", estimate))
        return;
    const relocd_hypothesis *best = estimate->best;
    json_begin_object(out, "header");
    json_write_string(out, "frame_id", exports->ros.frame_id);
    json_end_object(out);
    json_begin_object(out, "pose");
    json_begin_object(out, "pose");
    json_begin_object(out, "position");
    json_write_metres(out, "x", best->pose.x);
    json_write_metres(out, "y", best->pose.y);
    json_write_number(out, "z", 0);
    json_end_object(out);
    json_begin_object(out, "orientation");
    json_write_number(out, "x", 0);
    json_write_number(out, "y", 0);
    json_write_number(out, "z", sin(best->pose.theta / 2));
    json_write_number(out, "w", cos(best->pose.theta / 2));
    json_end_object(out);
    json_end_object(out);
    // Only the diagonal, because Nav2 rejects any negative entry.
    const double (*at)[3] = best->covariance.at;
    const double covariance[36] = {[0] = at[0][0], [7] = at[1][1], [35] = at[2][2]};
    json_write_numbers(out, "covariance", covariance, 36);
    json_end_object(out);
    json_end_object(out);
}

// Returns the semi-major axis of the 95% confidence ellipse of the position.
static double compute_deviation_range(const relocd_covariance *covariance) {
    const double (*at)[3] = covariance->at;
    const double max_eigenvalue =
        (at[0][0] + at[1][1]) / 2 + hypot((at[0][0] - at[1][1]) / 2, at[0][1]);
    return sqrt(-2 * log(0.05) * max_eigenvalue);
}

static void write_vda_position(Buffer *out, const ExportOptions *exports,
                               const PoseEstimate *estimate) {
    const bool is_version_2 = exports->vda5050.version == 2;
    const char *key = is_version_2 ? "agvPosition" : "mobileRobotPosition";
    if (!estimate->best) {
        json_write_null(out, key);
        return;
    }
    json_begin_object(out, key);
    json_write_metres(out, "x", estimate->best->pose.x);
    json_write_metres(out, "y", estimate->best->pose.y);
    json_write_angle(out, "theta", estimate->best->pose.theta);
    json_write_string(out, "mapId", get_map_name(exports->vda5050.map_id, estimate));
    json_write_bool(out, is_version_2 ? "positionInitialized" : "localized",
                    estimate->localization_status == RELOCD_LOCALIZED);
    json_write_number(out, "localizationScore", clamp(estimate->probability, 0, 1));
    json_write_metres(out, "deviationRange", compute_deviation_range(&estimate->best->covariance));
    json_end_object(out);
}

static void write_number_parameter(Buffer *out, const char *key, double value,
                                   void (*write)(Buffer *out, const char *key, double value)) {
    json_begin_object(out, nullptr);
    json_write_string(out, "key", key);
    write(out, "value", value);
    json_end_object(out);
}

static void write_text_parameter(Buffer *out, const char *key, const char *value) {
    json_begin_object(out, nullptr);
    json_write_string(out, "key", key);
    json_write_string(out, "value", value);
    json_end_object(out);
}

static void write_vda_action(Buffer *out, const ExportOptions *exports,
                             const PoseEstimate *estimate) {
    if (!begin_command(out, "action", estimate))
        return;
    const relocd_pose pose = estimate->best->pose;
    json_write_string(out, "actionType",
                      exports->vda5050.version == 2 ? "initPosition" : "initializePosition");
    json_write_string(out, "actionId",
                      exports->vda5050.action_id ? exports->vda5050.action_id
                                                 : exports->vda5050.generated_id);
    // A robot should stand still while its pose is set, but in version 3 no instant action blocks.
    json_write_string(out, "blockingType", exports->vda5050.version == 2 ? "HARD" : "NONE");
    json_begin_array(out, "actionParameters");
    write_number_parameter(out, "x", pose.x, json_write_metres);
    write_number_parameter(out, "y", pose.y, json_write_metres);
    write_number_parameter(out, "theta", pose.theta, json_write_angle);
    write_text_parameter(out, "mapId", get_map_name(exports->vda5050.map_id, estimate));
    write_text_parameter(out, "lastNodeId", exports->vda5050.last_node_id);
    json_end_array(out);
    json_end_object(out);
}

static void write_open_rmf(Buffer *out, const ExportOptions *exports,
                           const PoseEstimate *estimate) {
    if (!begin_command(out, "open_rmf", estimate))
        return;
    json_write_string(out, "map", get_map_name(exports->open_rmf.map, estimate));
    json_write_metres(out, "x", estimate->best->pose.x);
    json_write_metres(out, "y", estimate->best->pose.y);
    json_write_angle(out, "yaw", estimate->best->pose.theta);
    json_end_object(out);
}

void write_exports(Buffer *out, const ExportOptions *exports, const PoseEstimate *estimate) {
    if (!exports->ros.is_requested && !exports->vda5050.version && !exports->open_rmf.is_requested)
        return;
    json_begin_object(out, "forward");
    if (exports->ros.is_requested)
        write_ros(out, exports, estimate);
    if (exports->vda5050.version) {
        json_begin_object(out, "vda5050");
        write_vda_action(out, exports, estimate);
        write_vda_position(out, exports, estimate);
        json_end_object(out);
    }
    if (exports->open_rmf.is_requested)
        write_open_rmf(out, exports, estimate);
    json_end_object(out);
}
