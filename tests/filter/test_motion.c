#include "core/base/moments.h"
#include "tests/filter/tracking.h"

#include <string.h>

constexpr int COUNT = 10001;

typedef struct {
    Pose mean;
    Covariance covariance;
} Spread;

// Of where a robot ends up that starts at the origin and makes the move `steps` times.
static Spread spread_after(const MotionConfig *motion, Pose delta, int steps) {
    static Pose poses[COUNT];
    static Pose moved[COUNT];
    memset(poses, 0, sizeof poses);
    const Gaussian step = motion_step(motion, delta);
    Random random = random_seeded(1);
    for (int i = 0; i < steps; i++) {
        KERNEL_CALL(relocd_get_best_isa(), motion_move, &step, poses, moved, COUNT, &random);
        memcpy(poses, moved, sizeof poses);
    }
    PoseMean sum = {.origin = poses[0]};
    for (size_t i = 0; i < COUNT; i++)
        pose_mean_add(&sum, 1, pose_offset(poses[0], poses[i]));
    Spread spread = {.mean = pose_mean(&sum)};
    for (size_t i = 0; i < COUNT; i++)
        covariance_add(&spread.covariance, 1.0 / COUNT, pose_offset(spread.mean, poses[i]));
    return spread;
}

static void many_short_steps_spread_as_far_as_one_long_one(void **) {
    MotionConfig motion = get_default_motion_config();
    for (; motion.type < RELOCD_MOTION_NONE; motion.type++) {
        const Spread one = spread_after(&motion, (Pose){2, 0, 0}, 1);
        const Spread many = spread_after(&motion, (Pose){0.04, 0, 0}, 50);
        assert_close(one.covariance.at[0][0] / (2 * square(motion.xy_per_metre)), 1, 0.05);
        assert_close(one.covariance.at[2][2] / (2 * square(motion.theta_per_metre)), 1, 0.05);
        for (int axis = 0; axis < 3; axis++)
            assert_close(many.covariance.at[axis][axis] / one.covariance.at[axis][axis], 1, 0.07);
        assert_close(many.covariance.at[1][2] / one.covariance.at[1][2], 1, 0.07);
    }
}

static void reversing_while_turning_moves_backward(void **) {
    const MotionConfig motion = get_default_motion_config();
    const Spread spread = spread_after(&motion, (Pose){-0.5, -0.1, 0.4}, 1);
    assert_close(spread.mean.x, -0.5, 0.003);
    assert_close(spread.mean.y, -0.1, 0.003);
    assert_close(spread.mean.theta, 0.4, 0.003);
    assert_compare(sqrt(spread.covariance.at[2][2]), <, 0.1);
}

static void turning_on_the_spot_stays_in_place(void **) {
    const MotionConfig motion = get_default_motion_config();
    const Spread spread = spread_after(&motion, (Pose){0.001, -0.002, 1}, 3);
    assert_close(hypot(spread.mean.x, spread.mean.y), 0, 0.01);
    assert_close(spread.mean.theta, 3, 0.01);
    assert_compare(sqrt(spread.covariance.at[0][0]), <, 0.12);
}

static void the_kinds_differ_as_they_should(void **) {
    MotionConfig motion = {.xy_per_metre = 0.1, .walk_xy = 0.3, .walk_theta = 0.2};
    Spread spread = spread_after(&motion, (Pose){1, 0, 0}, 1);
    assert_compare(spread.covariance.at[1][1], <, 0.6 * spread.covariance.at[0][0]);
    assert_close(spread.covariance.at[2][2], 0, 1e-20);
    motion.type = RELOCD_MOTION_OMNIDIRECTIONAL;
    spread = spread_after(&motion, (Pose){1, 0, 0}, 1);
    assert_close(spread.covariance.at[1][1] / spread.covariance.at[0][0], 1, 0.06);
    motion.type = RELOCD_MOTION_NONE;
    spread = spread_after(&motion, (Pose){1, 0, 0}, 1);
    assert_close(spread.mean.x, 0, 0.01);
    assert_close(sqrt(spread.covariance.at[1][1]), 0.3, 0.01);
    assert_close(sqrt(spread.covariance.at[2][2]), 0.2, 0.01);
}

static void noise_is_normal_and_the_same_on_every_instruction_set(void **) {
    static const Pose origins[COUNT];
    static Pose baseline[COUNT];
    static Pose poses[COUNT];
    const Gaussian step = {.root = {{1}, {0, 1}, {0, 0, 0.1}}};
    motion_move_baseline(&step, origins, baseline, COUNT, &(Random){7});
    for (int half_sigmas = -6; half_sigmas <= 6; half_sigmas++) {
        const double limit = half_sigmas / 2.0;
        double below = 0;
        for (size_t i = 0; i < COUNT; i++)
            below += (baseline[i].x < limit) + (baseline[i].y < limit) +
                     (baseline[i].theta < limit / 10);
        const double share = erfc(-limit / sqrt(2)) / 2;
        assert_close(below / (3 * COUNT), share, 4 * sqrt(share * (1 - share) / (3 * COUNT)));
    }
    for (Isa isa = 0; isa < RELOCD_ISA_COUNT && relocd_is_isa_supported(isa); isa++) {
        KERNEL_CALL(isa, motion_move, &step, origins, poses, COUNT, &(Random){7});
        assert_memory_equal(poses, baseline, sizeof poses);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_short_steps_spread_as_far_as_one_long_one),
        cmocka_unit_test(reversing_while_turning_moves_backward),
        cmocka_unit_test(turning_on_the_spot_stays_in_place),
        cmocka_unit_test(the_kinds_differ_as_they_should),
        cmocka_unit_test(noise_is_normal_and_the_same_on_every_instruction_set),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
