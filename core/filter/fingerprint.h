// Samples of a map around a robot. A belief keeps no map, so it compares a new revision with these.
#pragma once

#include "core/map/map.h"

typedef relocd_map_fingerprint Fingerprint;

// Samples `map` around `pose`, unless `fingerprint` was taken nearby.
void fingerprint_refresh(Fingerprint *fingerprint, const Map *map, Pose pose);

// Returns whether `map` differs from the sampled one in at most a few small edits.
bool fingerprint_matches(const Fingerprint *fingerprint, const Map *map);
