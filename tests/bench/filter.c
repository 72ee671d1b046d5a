// Times a whole update of a belief beside MRPT's, on the same simulated run: motion, 60 beams,
// resampling and the estimate. Takes a seed, and otherwise draws one.
#include "core/filter/belief.h"
#include "tests/bench/mrpt_filter.h"
#include "tests/filter/robot.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

constexpr int BEAMS = 60;
constexpr int MOST_STEPS = 200;

constexpr double STRIDE = 0.5; // metres

typedef struct {
    double milliseconds[MOST_STEPS], metres[MOST_STEPS];
} Figures;

static double cpu_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int ascending(const void *left, const void *right) {
    const double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static void require(Status status) {
    if (status == RELOCD_OK)
        return;
    fputs("out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static Pose advance(Belief *belief, const Robot *robot, Pose delta, const Context *context) {
    const BeliefUpdate update = {.delta = &delta, .perception = &robot->perception};
    Belief next;
    BeliefReport report;
    require(belief_update(belief, robot->map, &update, context, &next, &report));
    belief_free(belief);
    *belief = next;
    return belief->state.summary.hypotheses[0].pose;
}

static void compare(const Map *map, uint64_t seed, size_t particles, size_t steps) {
    Robot robot;
    robot_init(&robot, map, seed);
    robot.scanner.beam_count = BEAMS;
    const Context context = {.isa = relocd_get_best_isa()};
    BeliefConfig config = relocd_get_default_belief_config();
    config.min_particles = config.max_particles = particles;
    config.resampling.condition = RELOCD_RESAMPLE_ALWAYS;
    Belief belief;
    BeliefReport report;
    require(belief_create(&config, map, &(BeliefStart){.pose = robot.truth, .seed = seed}, &context,
                          &belief, &report));
    MrptFilter *peer = mrpt_filter_create(&map->grid_layer->grid, robot.truth, particles);

    Figures figures[2];
    for (size_t i = 0; i < steps; i++) {
        const Pose before = robot.odometry;
        robot_wander(&robot, STRIDE);
        robot_perceive(&robot);
        const Pose delta = pose_between(before, robot.odometry);
        for (int who = 0; who < 2; who++) {
            const double start = cpu_milliseconds();
            const Pose pose = who == 0 ? advance(&belief, &robot, delta, &context)
                                       : mrpt_filter_update(peer, delta, &robot.scan);
            figures[who].milliseconds[i] = cpu_milliseconds() - start;
            figures[who].metres[i] = hypot(pose.x - robot.truth.x, pose.y - robot.truth.y);
        }
    }
    const double ours = median(figures[0].milliseconds, steps);
    const double theirs = median(figures[1].milliseconds, steps);
    printf("%9zu %10.3f %10.3f %7.1f %10.3f %10.3f\n", particles, ours, theirs, theirs / ours,
           median(figures[0].metres, steps), median(figures[1].metres, steps));
    mrpt_filter_destroy(peer);
    belief_free(&belief);
}

int main(int argc, char **argv) {
    // Both filters keep their freed memory, as in a server that has been running for a while.
    mallopt(M_MMAP_THRESHOLD, 32 * 1024 * 1024);
    mallopt(M_TRIM_THRESHOLD, 256 * 1024 * 1024);
    const uint64_t seed = argc > 1 ? strtoull(argv[1], nullptr, 10) : (uint64_t)time(nullptr);
    Map *map = create_warehouse_map(40, 25, seed);
    printf("One filter update: median CPU time and error (seed %llu, %s)\n",
           (unsigned long long)seed, relocd_get_isa_name(relocd_get_best_isa()));
    printf("%9s %10s %10s %7s %10s %10s\n", "particles", "relocd ms", "MRPT ms", "ratio",
           "relocd m", "MRPT m");
    compare(map, seed, 2000, MOST_STEPS);
    compare(map, seed, 100000, 21);
    relocd_map_destroy(map);
    return EXIT_SUCCESS;
}
