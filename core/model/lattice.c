#include "core/model/lattice.h"

// Above this rotation radius, the search starts one level higher.
constexpr double LARGE_ROTATION_RADIUS_METRES = 8;
constexpr double MAX_HEADING_COUNT = 8192;

Lattice lattice_make(const DistanceField *distance_field, double rotation_radius) {
    Lattice lattice = {.distance_field = distance_field,
                       .top_level = rotation_radius > LARGE_ROTATION_RADIUS_METRES ? 5 : 4};
    const int headings_per_top_bin = (int)(1U << (unsigned)lattice.top_level);
    const double top_bin_angle = lattice_get_side(&lattice, lattice.top_level) *
                                 distance_field->grid.resolution / rotation_radius;
    // A multiple of four treats the walls of a square room alike.
    const double bins_per_quadrant =
        clamp(round(TAU / 4 / top_bin_angle), 1, MAX_HEADING_COUNT / 4 / headings_per_top_bin);
    lattice.headings = 4 * (int)bins_per_quadrant * headings_per_top_bin;
    return lattice;
}
