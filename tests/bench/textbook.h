// The branch and bound of Hess, Kohler, Rapp and Andor, "Real-Time Loop Closure in 2D LIDAR SLAM"
// (2016), section V, as a yardstick: one search a heading, scalar, and depth first.
#pragma once

#include "core/base/status.h"
#include "core/map/grid.h"

#include <stddef.h>

// As deep as Cartographer's default: the roots are boxes of 64 x 64 cells.
constexpr int TEXTBOOK_HEIGHTS = 7;

// Each byte of height h is the best score, 0 to 255, in the box of 2^h cells that starts there.
// A margin below and to the left holds the boxes that only reach into the map.
typedef struct {
    int width, height; // of the map, without the margin
    double resolution;
    uint8_t *maxima[TEXTBOOK_HEIGHTS];
} Textbook;

typedef struct {
    Pose pose; // from the outer corner of the grid's first cell
    int score; // the sum over the points; 0 if no pose beat the threshold
} TextbookMatch;

// Call textbook_free afterwards, even on failure.
Status textbook_prepare(const Grid *grid, Textbook *textbook);
void textbook_free(Textbook *textbook);

// The score of a point that ends in this cell, which may lie off the map.
int textbook_cell_score(const Textbook *textbook, int column, int row);

// Keeps one point a voxel, with the widest voxels up to 0.9 m that leave 100 points, as
// Cartographer does before it closes a loop. Returns how many are left.
size_t textbook_thin(Point *points, size_t count);

// How many headings share a turn, so that the farthest point moves by at most a cell between them.
int textbook_headings(const Textbook *textbook, const Point *points, size_t count);

// The best pose over all headings and cell centres, among those that score above `threshold`.
Status textbook_search(const Textbook *textbook, const Point *points, size_t count, int threshold,
                       TextbookMatch *match);
