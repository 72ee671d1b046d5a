// The endpoints of scans that the likelihood scores, in order along their surfaces.
#pragma once

#include "core/model/ray.h"
#include "core/model/scan_model.h"

// Selects up to `max_count` of `rays`, in the order of farthest point sampling. Returns on the
// robot itself are omitted, unless there are no others.
Status select_scan_endpoints(const Context *context, const Rays *rays, size_t max_count,
                             Rays *endpoints);

// Reorders `endpoints` so that neighbours on a surface are adjacent.
void order_endpoints(Rays *endpoints);

// Sets the `weight` of the ordered `endpoints`. It grows with the length of surface that an
// endpoint represents, so their sum depends little on how densely that surface was scanned.
// Returns the factor, at most 1, by which they were scaled to limit that sum.
double weigh_endpoints(const ScanModel *model, Rays *endpoints);

// In nats below the peak of the likelihood.
typedef struct {
    double poor_fit;   // a match that costs this much is no evidence for the map
    double all_missed; // the cost of a pose at which every endpoint is a miss
} OffMapCosts;

// `endpoints` are selected from `rays`, ordered, and weighted with `weight_scale`.
// `near_wall_fraction` is that of the map.
OffMapCosts compute_off_map_costs(const ScanModel *model, const Rays *rays, const Rays *endpoints,
                                  double weight_scale, double near_wall_fraction);
