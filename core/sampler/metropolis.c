// Metropolis: a symmetric random walk, whose steps have the shape of a typical mode.
#include "core/sampler/chain_method.h"

// The best step in three dimensions is 2.38 / sqrt(3) standard deviations, and about 30% pass. A
// uniform draw from -1 to 1 has a deviation of 1 / sqrt(3).
constexpr double DEFAULT_SCALE = 2.38;
constexpr double TARGET_ACCEPTANCE = 0.3;
// Some steps are much shorter or longer, for modes that are not typical.
static const double STEP_FACTORS[8] = {1, 1, 1, 1, 1, 1, 0.25, 3};

typedef struct {
    Chains base;
    RandomWalk walk;
} Metropolis;

// Modes that look alike have one shape in the robot's frame, so steps are taken in it. Using the
// heading halfway through the turn makes the way back exactly the opposite step.
static Pose apply_step(Pose pose, Pose step) {
    const Point shift =
        rotate_point((Point){step.x, step.y}, compute_direction(pose.theta + step.theta / 2));
    return (Pose){pose.x + shift.x, pose.y + shift.y, angle_wrap(pose.theta + step.theta)};
}

void random_walk_step(RandomWalk *walk, Chains *chains, ChainStates *states) {
    Random *random = &chains->job->random;
    const double scale = DEFAULT_SCALE * exp(walk->log_scale);
    Pose proposals[BATCH_SIZE];
    for (size_t i = 0; i < states->count; i++) {
        const double max_step = scale * STEP_FACTORS[random_below(random, 8)];
        Pose draw;
        draw.x = random_between(random, -max_step, max_step);
        draw.y = random_between(random, -max_step, max_step);
        draw.theta = random_between(random, -max_step, max_step);
        proposals[i] = apply_step(states->poses[i], gaussian_step(&chains->modes.typical, draw));
    }
    const double count = (double)states->count;
    const double accepted_count = (double)accept_or_reject(chains, states, proposals, nullptr);
    if (!chains->adapting)
        return;
    // Robbins and Monro's rule, with a gain that dies away.
    walk->move_count += count;
    const double change =
        (accepted_count - TARGET_ACCEPTANCE * count) * pow(walk->move_count + 100, -0.7);
    walk->log_scale = clamp(walk->log_scale + change, -5, 3);
}

static void step(Chains *chains, ChainStates *states) {
    random_walk_step(&((Metropolis *)chains)->walk, chains, states);
}

const ChainMethod METROPOLIS = {.size = sizeof(Metropolis),
                                .step_cost = 1,
                                .burn_in = 32,
                                .default_step_count = 500,
                                .default_length = 16,
                                .step = step};
