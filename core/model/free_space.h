// Discs that a scan observed to be free. The map should have no wall in one, and unlike a whole
// beam, a disc can be checked with one lookup in the distance field.
#pragma once

#include "core/base/context.h"
#include "core/model/ray.h"

constexpr size_t MAX_FREE_SPACE_DISCS = 24;
// A map may show the robot itself, and a scanner may see it. So the scan likelihood ignores walls
// and returns within this distance of the scanner.
constexpr double ROBOT_RADIUS_METRES = 0.35;

typedef struct {
    Point centre; // in the robot frame
    double radius;
} FreeSpaceDisc;

typedef struct {
    FreeSpaceDisc items[MAX_FREE_SPACE_DISCS]; // by decreasing radius
    size_t count;
} FreeSpaceDiscs;

// `rays` are all the returns of one or more scans, in order.
Status find_free_space_discs(const Context *context, const Rays *rays, FreeSpaceDiscs *discs);
