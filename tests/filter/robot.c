#include "tests/filter/robot.h"

#include "core/sim/world.h"

#include <stdlib.h>

void robot_init(Robot *robot, const Map *map, uint64_t seed) {
    *robot = (Robot){.map = map,
                     .odometry_scale = 1,
                     .odometry_sigma = 0.03,
                     .scanner = relocd_get_default_scanner_config(),
                     .random = random_seeded(seed)};
    robot->scanner.beam_count = 180;
    robot->truth = (Pose){interval_middle(map->bounds.x), interval_middle(map->bounds.y), 0};
    if (map->grid_layer != nullptr &&
        !sim_free_pose(&map->grid_layer->grid, 0.6, &robot->random, &robot->truth))
        abort();
}

void robot_move(Robot *robot, Pose delta) {
    const double sigma = robot->odometry_sigma * sqrt(hypot(delta.x, delta.y) + fabs(delta.theta));
    robot->truth = pose_compose(robot->truth, delta);
    delta.x = robot->odometry_scale * delta.x + sigma * random_normal(&robot->random);
    delta.y += sigma * random_normal(&robot->random);
    delta.theta += sigma * random_normal(&robot->random);
    robot->odometry = pose_compose(robot->odometry, delta);
}

void robot_wander(Robot *robot, double metres) {
    bool clear = true;
    for (int side = -2; side <= 2; side++) {
        const Pose ray = pose_compose(robot->truth, (Pose){0, 0.1 * side, 0});
        clear &= isnan(sim_cast(&robot->map->grid_layer->grid, ray, metres + 0.6));
    }
    robot_move(robot, clear ? (Pose){metres, 0, 0} : (Pose){0, 0, min_double(metres, 0.5)});
}

// People stand in groups of neighbouring beams, part of the way to the wall.
static void add_crowd(Robot *robot) {
    const size_t width = robot->scan.range_count / 20;
    for (size_t first = 0; robot->occluded_fraction > 0 && first + width <= robot->scan.range_count;
         first += width) {
        const double range = random_between(&robot->random, 0.5, 3);
        const bool blocked = random_unit(&robot->random) < robot->occluded_fraction;
        for (size_t i = first; blocked && i < first + width; i++)
            robot->ranges[i] = fmin(robot->ranges[i], range);
    }
}

const Perception *robot_perceive(Robot *robot) {
    const Map *map = robot->map;
    if (map->grid_layer != nullptr) {
        robot->scan =
            sim_scan(&map->grid_layer->grid, pose_compose(robot->truth, robot->unreported_mount),
                     &robot->scanner, &robot->random, robot->ranges);
        add_crowd(robot);
        robot->perception = (Perception){.scan_count = 1, .scans = &robot->scan};
    } else {
        const size_t count =
            sim_observations(map->landmark_layer->items, map->landmark_layer->count, robot->truth,
                             &robot->scanner, &robot->random, robot->observations);
        robot->perception =
            (Perception){.observation_count = count, .observations = robot->observations};
    }
    return relocd_count_measurements(&robot->perception) > 0 ? &robot->perception : nullptr;
}
