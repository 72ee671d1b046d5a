// The window of patches: the surfaces and landmarks that a belief has counted as evidence. All
// components share its frame, so that twins are scored on the same measurements.
#pragma once

#include "core/map/map.h"
#include "core/model/perception.h"
#include "core/model/ray.h"

typedef relocd_patch Patch;
typedef relocd_evidence_window Window;

constexpr double PATCH_UNITS_PER_METRE = 100;

typedef struct {
    Patch items[RELOCD_MAX_PATCHES];
    size_t count;
} Patches;

// Advances the window by the robot's `motion`.
void window_move(Window *window, Pose motion);

// Forgets all patches, and restarts the frame at the robot.
void window_clear(Window *window);

// Forgets the patches that refer to landmark ids, which another map numbers differently.
void window_remove_labelled(Window *window);

// Writes the patches of a perception at the window's pose. `rays` are all of its measurements.
void extract_patches(const Window *window, const Map *map, const Perception *perception,
                     const Rays *rays, Patches *view);

// Adds the patches of `view` that the window lacks, and copies them to `added`. A full window keeps
// those nearest to the robot.
void window_add_patches(Window *window, const Patches *view, Patches *added);

// Writes the patches that were observed within the last `distance` metres of travel.
void window_list_recent(const Window *window, double distance, Patches *recent);

// Returns the metres travelled since `patch` was observed.
static inline double window_get_age(const Window *window, const Patch *patch) {
    return max_double(window->odometer - patch->odometer / PATCH_UNITS_PER_METRE, 0);
}

// Returns the transform from the window's frame to the robot's.
Pose window_get_inverse_pose(const Window *window);

static inline Point patch_get_endpoint(const Patch *patch) {
    return (Point){patch->x / PATCH_UNITS_PER_METRE, patch->y / PATCH_UNITS_PER_METRE};
}

// Returns the landmark id of an observation's patch, or nullptr.
const char *patch_get_id(const Patch *patch, const Map *map);
