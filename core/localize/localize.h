// Global localization.
#pragma once

#include "core/localize/map_search.h"

// relocd_localize, for arguments that are known to be valid.
Status localize(const Context *context, const Map *const *maps, size_t map_count,
                const Perception *perception, const LocalizeConfig *config,
                LocalizationResult *result);
