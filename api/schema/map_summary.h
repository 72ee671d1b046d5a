// The description of a stored map in responses and listings.
#pragma once

#include "api/maps/source.h"

// Writes one object, with the warnings of `source`.
void write_map_summary(Buffer *out, const char *id, int64_t revision, const relocd_map_info *map,
                       const MapSource *source);

// Writes the member `landmarks` into an open object.
void write_landmarks(Buffer *out, const MapSource *source);
