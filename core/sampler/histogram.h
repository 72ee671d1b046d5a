// A density's mass in each cell of a grid along the map's axes.
//
// Cells are integrated, not sampled at their centres, so a mode that is much narrower than a cell
// has its full mass. An axis with one bin is marginalized.
#pragma once

#include "core/model/region.h"
#include "core/sampler/bins.h"
#include "core/search/envelope.h"

typedef relocd_histogram Histogram;

// Sets the axes of `histogram` to span `region`. Returns the steps that must be resolved, even
// along an axis that is marginalized.
Pose histogram_set_axes(Histogram *histogram, const Region *region,
                        const relocd_histogram_config *config);

// Refines `envelope` to a fraction of `detail` (0 for the finest), and integrates it over the
// cells. The axes must span the density, with at most RELOCD_MAX_GRID_CELLS cells.
Status histogram_fill(Envelope *envelope, Pose detail, const Context *context,
                      Histogram *histogram);
