// Draws the posterior of the robot's position over a map.
#pragma once

#include "api/image/canvas.h"
#include "core/relocd.h"

// `histogram` must have one heading bin.
void draw_heat_map(Canvas *canvas, const relocd_histogram *histogram);
