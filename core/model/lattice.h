// The boxes of the grid search. Those of level 0 are leaves: a leaf of the distance field times a
// heading bin.
#pragma once

#include "core/base/box.h"
#include "core/map/distance_field.h"

typedef struct Lattice {
    const DistanceField *distance_field;
    int top_level;
    int headings; // bins at level 0; each level above has half as many
} Lattice;

// Chooses heading bins that move a point at `rotation_radius` by about the side of a box.
Lattice lattice_make(const DistanceField *distance_field, double rotation_radius);

// A box of some level, counted from the distance field's origin and heading.
typedef struct {
    int x, y, heading;
} LatticeIndex;

static inline int lattice_get_side(const Lattice *lattice, int level) {
    return lattice->distance_field->leaf * (int)(1U << (unsigned)level);
}

static inline double lattice_get_bin_angle(const Lattice *lattice, int level) {
    return TAU * (double)(1U << (unsigned)level) / lattice->headings;
}

// In the distance field's local coordinates.
static inline Pose lattice_get_centre(const Lattice *lattice, int level, LatticeIndex index) {
    const int side = lattice_get_side(lattice, level);
    return (Pose){(index.x + 0.5) * side - 0.5, (index.y + 0.5) * side - 0.5,
                  (index.heading + 0.5) * lattice_get_bin_angle(lattice, level)};
}

static inline Box lattice_get_box(const Lattice *lattice, int level, LatticeIndex index) {
    const double half =
        lattice_get_side(lattice, level) * lattice->distance_field->grid.resolution / 2;
    return (Box){.centre = distance_field_to_map(lattice->distance_field,
                                                 lattice_get_centre(lattice, level, index)),
                 .half = {half, half, lattice_get_bin_angle(lattice, level) / 2}};
}

static inline double lattice_get_leaf_volume(const Lattice *lattice) {
    const Box leaf = lattice_get_box(lattice, 0, (LatticeIndex){0, 0, 0});
    return box_volume(&leaf);
}

// Returns the bin of `position`, and clears `is_inside` unless all within `half` of it is in that
// bin.
static inline int lattice_find_bin(double position, double half, double width, bool *is_inside) {
    const double scaled = clamp(position / width, -1e9, 1e9);
    const double bin = round_nearest(scaled - 0.5);
    *is_inside &= (fabs(scaled - bin - 0.5) - (0.5 + 1e-6)) * width + half <= 0;
    return (int)bin;
}

// Returns the lattice box that contains the centre of `box`. `is_inside` says whether it contains
// all of it.
static inline LatticeIndex lattice_find_index(const Lattice *lattice, int level, const Box *box,
                                              bool *is_inside) {
    const double scale = lattice->distance_field->cells_per_metre;
    const double side = lattice_get_side(lattice, level);
    const Pose local = distance_field_to_local(lattice->distance_field, box->centre);
    *is_inside = true;
    const int x = lattice_find_bin(local.x + 0.5, box->half.x * scale, side, is_inside);
    const int y = lattice_find_bin(local.y + 0.5, box->half.y * scale, side, is_inside);
    return (LatticeIndex){x, y,
                          lattice_find_bin(angle_wrap(local.theta), box->half.theta,
                                           lattice_get_bin_angle(lattice, level), is_inside)};
}

static inline bool lattice_index_equal(LatticeIndex a, LatticeIndex b) {
    return a.x == b.x && a.y == b.y && a.heading == b.heading;
}

// Negative, zero or positive, for sorting.
static inline int lattice_index_compare(LatticeIndex a, LatticeIndex b) {
    if (a.y != b.y)
        return a.y - b.y;
    return a.x != b.x ? a.x - b.x : a.heading - b.heading;
}

// Each `salt`, from 0 to 15, gives an unrelated hash.
static inline uint64_t lattice_index_hash(LatticeIndex index, unsigned salt) {
    return random_mix((uint64_t)salt << 60U ^ (uint64_t)index.x << 40U ^ (uint64_t)index.y << 20U ^
                      (uint64_t)index.heading);
}
