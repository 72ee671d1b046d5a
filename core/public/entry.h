// What the library's entry points share. They validate their arguments and call the other layers.
// A public function with nothing to validate is defined in the layer that implements it.
#pragma once

#include "core/base/context.h"

// Returns `*context`, or the default context for nullptr.
static inline Context resolve_context(const Context *context) {
    return context ? *context : relocd_get_default_context();
}

// Returns whether each component is finite and within the library's limit on coordinates.
bool is_pose_valid(Pose pose);

// Returns whether each prior is for any map, or for one of `map_count`.
bool are_map_indices_valid(const relocd_prior *priors, size_t prior_count, size_t map_count);

// The filter indexes particles with 32 bits.
constexpr size_t MAX_PARTICLE_COUNT = 1'000'000'000;

// Returns `message` from the calling function unless `condition` holds.
#define REQUIRE(condition, message)                                                                \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return message;                                                                        \
    } while (false)

// False for NAN.
static inline bool is_within(double value, double low, double high) {
    return value >= low && value <= high;
}
