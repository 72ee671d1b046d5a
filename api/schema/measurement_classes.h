// The classification of each beam, point or observation at a pose.
#pragma once

#include "api/request/context.h"
#include "core/relocd.h"

// Writes the names of `count` classes as the array `key`.
void write_measurement_classes(Buffer *out, const char *key,
                               const relocd_measurement_class *classes, size_t count);

// Classifies `perception` at `pose`, and writes the member `readings` into an open object.
void write_classification(RequestContext *context, const relocd_map *map,
                          const relocd_perception *perception, const relocd_model_config *model,
                          relocd_pose pose);
