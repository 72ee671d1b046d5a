// What the tests of the filter share: checks, and short ways to start and update a belief.
#pragma once

#include "core/filter/belief.h"
#include "tests/filter/robot.h"
#include "tests/support/unit.h"

// These fail the test unless the operation succeeds and leaves a valid state.
Belief create_belief(const BeliefConfig *config, const Map *map, BeliefStart start);
BeliefReport apply_update(Belief *belief, const Map *map, BeliefUpdate update);
void change_map(Belief *belief, const Map *map, bool is_revision);

// A belief with the defaults at the robot's true pose, which knows its odometry.
Belief create_robot_belief(const Robot *robot);

// Initializes `robot` at `pose`, and returns such a belief.
Belief start_at(Robot *robot, const Map *map, Pose pose);

// A belief with the defaults that starts from what the robot sees now.
Belief start_from_perception(Robot *robot);

// Sends the robot's odometry and what it sees now.
BeliefReport update_from_robot(Belief *belief, Robot *robot);

typedef struct {
    double rms_error; // in metres
    // Of the steps: localized, and with the true pose in the 95% ellipsoid.
    double localized_fraction, covered_fraction;
    int search_count;
    uint32_t alerts; // raised at any step
} DriveResult;

// Lets the robot wander, and updates after each step. A false `localized` fails the test.
DriveResult drive_robot(Belief *belief, Robot *robot, double step_length, int step_count);

// Metres from the belief's pose to `pose`.
double get_position_error(const Belief *belief, Pose pose);

// Returns whether `pose` is in the 95% ellipsoid of the best hypothesis.
bool is_pose_covered(const Belief *belief, Pose pose);

// Returns the probability of the hypotheses within the tolerance of `pose`.
double get_probability_near(const Belief *belief, Pose pose);

static inline bool has_alert(const Belief *belief, relocd_alert alert) {
    return belief->state.summary.alerts >> (unsigned)alert & 1U;
}

// Fails if the belief is localized, but not within the tolerance of `truth`.
void assert_no_false_positive(const Belief *belief, Pose truth);
void assert_localized(const Belief *belief, Pose truth);

// A room with stock in one corner, so that no two poses look alike.
Map *create_asymmetric_map(void);

// `weights` may be nullptr, for equal ones.
Particles make_particles(const Pose *poses, const double *weights, size_t count);

void assert_same_particles(const Particles *a, const Particles *b);
