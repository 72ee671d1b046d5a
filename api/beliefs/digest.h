// Portable 64-bit digests. They detect accidental changes, and are not cryptographic.
#pragma once

#include "api/json/field.h"
#include "core/relocd.h"

// Ignores whitespace and the order of members.
uint64_t compute_json_digest(Field field);

// Covers the cells or the landmarks, and their coordinates.
uint64_t compute_map_digest(const relocd_map *map);

// Covers the inputs of a belief's summary.
uint64_t compute_belief_digest(const relocd_status_thresholds *thresholds,
                               relocd_particles particles);
