// Synthetic maps for examples, tests and benchmarks. The same arguments give the same map.
#pragma once

#include "core/base/random.h"
#include "core/map/map.h"

// An empty room whose floor spans (0, 0) to (width, height), inside walls one cell thick.
// The caller releases the grid with relocd_grid_free.
Status sim_room(const Context *context, double width, double height, double resolution, Grid *grid);

// Such a room, with aisles that look alike in its western half and irregular stock in the other.
Status sim_warehouse(const Context *context, double width, double height, double resolution,
                     uint64_t seed, Grid *grid);

// Sets the cells whose centres lie in `box`. The grid's origin must have no yaw.
void sim_fill(Grid *grid, Bounds box, Cell cell);

// Scatters landmarks without ids evenly over `bounds`.
void sim_landmarks(Bounds bounds, Random *random, Landmark *landmarks, size_t count);

// Draws a pose with only free cells within `clearance` metres along each axis of the grid.
// False if many tries find none.
bool sim_free_pose(const Grid *grid, double clearance, Random *random, Pose *pose);
