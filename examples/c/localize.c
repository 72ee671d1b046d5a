// Localizes a simulated robot with no initial guess, and then tracks it as it drives.
//
//   cc -std=c23 localize.c $(pkg-config --cflags --libs relocd) -o localize && ./localize
//
// Each call takes nullptr for the default context: one thread, no deadline and no memory limit.
#include <relocd.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int WIDTH_CELLS = 200;
constexpr int HEIGHT_CELLS = 120;
constexpr int STEP_COUNT = 5;

static void check_status(relocd_status status, const char *operation) {
    if (status != RELOCD_OK) {
        fprintf(stderr, "%s: %s\n", operation, relocd_get_status_message(status));
        exit(EXIT_FAILURE);
    }
}

static void print_estimate(relocd_localization_status status, relocd_pose pose) {
    printf("%s at x=%.3f y=%.3f theta=%.3f\n",
           status == RELOCD_LOCALIZED ? "localized" : "not localized", pose.x, pose.y, pose.theta);
}

// A room of 10 x 6 m. One corner is walled off, so that it has no rotational symmetry.
static relocd_map *create_map() {
    uint8_t cells[HEIGHT_CELLS * WIDTH_CELLS];
    for (int y = 0; y < HEIGHT_CELLS; y++) {
        for (int x = 0; x < WIDTH_CELLS; x++) {
            bool is_border = x == 0 || y == 0 || x == WIDTH_CELLS - 1 || y == HEIGHT_CELLS - 1;
            bool is_occupied = is_border || (x > 130 && y > 70);
            cells[y * WIDTH_CELLS + x] = is_occupied ? RELOCD_CELL_OCCUPIED : RELOCD_CELL_FREE;
        }
    }
    relocd_grid grid = {
        .width = WIDTH_CELLS, .height = HEIGHT_CELLS, .resolution = 0.05, .cells = cells};
    relocd_map *map;
    check_status(relocd_map_create(nullptr, &(relocd_map_layers){.grid = &grid}, &map), "map");
    return map;
}

// On a robot, fill a relocd_perception with the scanner's ranges instead.
static relocd_simulation simulate_scan(const relocd_map *map, relocd_pose pose, uint64_t seed) {
    relocd_scanner_config scanner = relocd_get_default_scanner_config();
    relocd_simulation scan;
    check_status(relocd_simulate(nullptr, map, &scanner, &pose, seed, &scan), "simulate");
    return scan;
}

static relocd_hypothesis localize_robot(const relocd_map *map, relocd_pose true_pose) {
    relocd_simulation scan = simulate_scan(map, true_pose, 0);
    relocd_localize_config config = relocd_get_default_localize_config();
    relocd_localization_result result;
    check_status(relocd_localize(nullptr, &map, 1, &scan.perception, &config, &result), "localize");
    if (result.status != RELOCD_LOCALIZED) {
        fprintf(stderr, "not localized: the best probability is %g\n", result.probability);
        exit(EXIT_FAILURE);
    }
    relocd_hypothesis best = result.hypotheses[0];
    printf("global: ");
    print_estimate(result.status, best.pose);
    relocd_localization_result_free(&result);
    relocd_simulation_free(&scan);
    return best;
}

static void track_robot(const relocd_map *map, relocd_hypothesis initial, relocd_pose true_pose) {
    relocd_belief_config config = relocd_get_default_belief_config();
    relocd_belief_start start = {
        .type = RELOCD_START_POSE, .pose = initial.pose, .covariance = &initial.covariance};
    relocd_belief *belief;
    relocd_belief_report report;
    check_status(relocd_belief_create(nullptr, map, &config, &start, &belief, &report), "belief");

    for (int step = 1; step <= STEP_COUNT; step++) {
        relocd_pose delta = {.x = 0.4};
        true_pose = relocd_compose_poses(true_pose, delta);
        relocd_simulation scan = simulate_scan(map, true_pose, (uint64_t)step);
        relocd_update update = {.delta = &delta, .perception = &scan.perception};
        relocd_belief *next; // a belief is immutable, so an update creates another
        check_status(relocd_belief_update(nullptr, belief, map, &update, &next, &report), "update");
        relocd_simulation_free(&scan);
        relocd_belief_destroy(belief);
        belief = next;

        const relocd_belief_summary *summary = relocd_belief_get_summary(belief);
        printf("step %d: ", step);
        print_estimate(summary->status, summary->hypotheses[0].pose);
    }
    relocd_belief_destroy(belief);
}

int main() {
    relocd_map *map = create_map();
    relocd_pose true_pose = {.x = 2, .y = 1.5, .theta = 0.3};
    track_robot(map, localize_robot(map, true_pose), true_pose);
    relocd_map_destroy(map);
    return EXIT_SUCCESS;
}
