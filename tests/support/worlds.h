// Small maps and perceptions for the core's tests. Each function aborts if it fails.
#pragma once

#include "core/sim/scanner.h"
#include "tests/support/contexts.h"

constexpr size_t FIXTURE_MAX_BEAMS = 360;

// A scan with its storage. It must not move once it is filled.
typedef struct {
    double ranges[FIXTURE_MAX_BEAMS];
    Scan scan;
    Perception perception;
} ScanFixture;

// 180 beams over `field_of_view` radians, with 1 cm of noise.
void simulate_scan(ScanFixture *fixture, const Map *map, Pose pose, double field_of_view,
                   Random *random);

// Removes the returns at or beyond `range_max`.
void limit_scan_range(ScanFixture *fixture, double range_max);

// Frees `grid`, which is from sim_room or sim_warehouse.
Map *create_grid_map(Grid grid);

Map *create_landmark_map(const Landmark *landmarks, size_t count);

// An empty room whose floor spans (0, 0) to (width, height), at 5 cm.
Map *create_room_map(double width, double height);

// The simulator's warehouse, at 5 cm.
Map *create_warehouse_map(double width, double height, uint64_t seed);

// A room with random boxes and an unknown corner, transformed by `frame`.
Map *create_cluttered_map(double width, double height, double resolution, Pose frame,
                          Random *random);

Pose draw_free_pose(const Map *map, Random *random);
