// Exports a pose estimate as ROS, VDA 5050 and Open-RMF messages.
//
// A message that sets a robot's pose cannot express ambiguity, so it is null unless the status is
// `localized`.
#pragma once

#include "api/json/field.h"
#include "api/schema/pose_estimate.h"

// The strings are owned by the document. A map name that is nullptr defaults to the map's id.
typedef struct {
    struct {
        bool is_requested;
        const char *frame_id;
    } ros;
    struct {
        int version; // 2 or 3; 0 if not requested
        const char *map_id, *last_node_id, *action_id;
        char generated_id[32]; // unique; the default for action_id
    } vda5050;
    struct {
        bool is_requested;
        const char *map;
    } open_rmf;
} ExportOptions;

// Reads the `forward` member of `body`.
ExportOptions read_export_options(Field body);

// Writes the member `forward` into an open object, if any message is requested.
void write_exports(Buffer *out, const ExportOptions *exports, const PoseEstimate *estimate);
