#include "tests/filter/tracking.h"

#include "core/sim/world.h"

constexpr double CHI_SQUARE_95 = 7.81; // with three degrees of freedom

static void assert_valid_state(const Belief *belief) {
    const char *error = relocd_validate_belief_state(&belief->state);
    if (error)
        fail_msg("%s", error);
}

Belief create_belief(const BeliefConfig *config, const Map *map, BeliefStart start) {
    start.seed = 1;
    Belief belief;
    BeliefReport report;
    assert_ok(belief_create(config, map, &start, TEST_CONTEXT, &belief, &report));
    assert_true(report.complete);
    assert_valid_state(&belief);
    return belief;
}

static void replace_belief(Belief *belief, const Belief *next) {
    assert_valid_state(next);
    belief_free(belief);
    *belief = *next;
}

BeliefReport apply_update(Belief *belief, const Map *map, BeliefUpdate update) {
    Belief next;
    BeliefReport report;
    assert_ok(belief_update(belief, map, &update, TEST_CONTEXT, &next, &report));
    assert_true(report.complete);
    assert_close(particles_log_total(&next.particles), 0, 1e-5);
    size_t particle_count = 0;
    for (size_t i = 0; i < next.state.component_count; i++)
        particle_count += next.state.components[i].particle_count;
    assert_int_equal(particle_count, next.state.component_count ? next.particles.count : 0);
    replace_belief(belief, &next);
    return report;
}

void change_map(Belief *belief, const Map *map, bool is_revision) {
    Belief next;
    assert_ok(belief_change_map(TEST_CONTEXT, belief, map, is_revision, &next));
    replace_belief(belief, &next);
}

Belief create_robot_belief(const Robot *robot) {
    const BeliefConfig config = relocd_get_default_belief_config();
    Belief belief = create_belief(&config, robot->map, (BeliefStart){.pose = robot->truth});
    apply_update(&belief, robot->map, (BeliefUpdate){.odometry = &robot->odometry});
    return belief;
}

Belief start_at(Robot *robot, const Map *map, Pose pose) {
    robot_init(robot, map, 1);
    robot->truth = pose;
    return create_robot_belief(robot);
}

Belief start_from_perception(Robot *robot) {
    const BeliefConfig config = relocd_get_default_belief_config();
    Belief belief = create_belief(&config, robot->map,
                                  (BeliefStart){.type = RELOCD_START_PERCEPTION,
                                                .region = relocd_get_unbounded_region(),
                                                .perception = robot_perceive(robot)});
    apply_update(&belief, robot->map, (BeliefUpdate){.odometry = &robot->odometry});
    return belief;
}

BeliefReport update_from_robot(Belief *belief, Robot *robot) {
    return apply_update(
        belief, robot->map,
        (BeliefUpdate){.odometry = &robot->odometry, .perception = robot_perceive(robot)});
}

DriveResult drive_robot(Belief *belief, Robot *robot, double step_length, int step_count) {
    DriveResult result = {};
    for (int i = 0; i < step_count; i++) {
        if (robot->map->grid_layer)
            robot_wander(robot, step_length);
        else
            robot_move(robot, (Pose){step_length, 0, step_length / 5});
        result.search_count += update_from_robot(belief, robot).searched;
        assert_no_false_positive(belief, robot->truth);
        result.localized_fraction += belief->state.summary.status == RELOCD_LOCALIZED;
        result.covered_fraction += is_pose_covered(belief, robot->truth);
        result.rms_error += square(get_position_error(belief, robot->truth));
        result.alerts |= belief->state.summary.alerts;
    }
    result.localized_fraction /= step_count;
    result.covered_fraction /= step_count;
    result.rms_error = sqrt(result.rms_error / step_count);
    return result;
}

double get_position_error(const Belief *belief, Pose pose) {
    const Pose offset = pose_offset(belief->state.summary.hypotheses[0].pose, pose);
    return hypot(offset.x, offset.y);
}

bool is_pose_covered(const Belief *belief, Pose pose) {
    const Hypothesis *best = belief->state.summary.hypotheses;
    Gaussian ellipsoid;
    return gaussian_init(&ellipsoid, best->pose, &best->covariance) &&
           square(gaussian_distance(&ellipsoid, pose)) < CHI_SQUARE_95;
}

double get_probability_near(const Belief *belief, Pose pose) {
    const BeliefSummary *summary = &belief->state.summary;
    double probability = 0;
    for (size_t i = 0; i < summary->hypothesis_count; i++)
        if (is_within_tolerance(belief->state.config.thresholds.tolerance,
                                summary->hypotheses[i].pose, pose))
            probability += summary->hypotheses[i].probability;
    return probability;
}

void assert_no_false_positive(const Belief *belief, Pose truth) {
    if (belief->state.summary.status != RELOCD_LOCALIZED)
        return;
    const Tolerance tolerance = belief->state.config.thresholds.tolerance;
    assert_close(get_position_error(belief, truth), 0, tolerance.distance);
    assert_close(pose_offset(belief->state.summary.hypotheses[0].pose, truth).theta, 0,
                 tolerance.angle);
}

void assert_localized(const Belief *belief, Pose truth) {
    assert_compare(belief->state.summary.hypotheses[0].probability, >=,
                   belief->state.config.thresholds.min_probability);
    assert_int_equal(belief->state.summary.status, RELOCD_LOCALIZED);
    assert_no_false_positive(belief, truth);
}

Map *create_asymmetric_map(void) {
    Grid grid;
    assert_ok(sim_room(TEST_CONTEXT, 10, 6, 0.05, &grid));
    sim_fill(&grid, (Bounds){{0, 3}, {0, 2}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{6, 7}, {4.5, 6}}, RELOCD_CELL_OCCUPIED);
    sim_fill(&grid, (Bounds){{4.6, 5.4}, {2.6, 3.4}}, RELOCD_CELL_UNKNOWN);
    return create_grid_map(grid);
}

Particles make_particles(const Pose *poses, const double *weights, size_t count) {
    Particles particles;
    assert_ok(particles_from_poses(TEST_CONTEXT, &particles, poses, count));
    assert_ok(relocd_compute_log_weights(weights, count, particles.log_weights));
    return particles;
}

void assert_same_particles(const Particles *a, const Particles *b) {
    assert_int_equal(a->count, b->count);
    assert_memory_equal(a->poses, b->poses, a->count * sizeof *a->poses);
    assert_memory_equal(a->log_weights, b->log_weights, a->count * sizeof *a->log_weights);
}
