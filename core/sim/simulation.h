// A simulated perception on a prepared map.
#pragma once

#include "core/sim/scanner.h"

// relocd_simulate, for arguments that are known to be valid.
Status simulate(const Context *context, const Map *map, const ScannerConfig *scanner,
                const Pose *pose, uint64_t seed, relocd_simulation *simulation);
