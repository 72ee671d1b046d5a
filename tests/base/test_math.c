#include "core/base/box.h"
#include "core/base/gaussian.h"
#include "core/base/log_space.h"
#include "tests/support/unit.h"

static const Covariance SKEWED = {{{0.5, 0.2, 0.05}, {0.2, 0.3, -0.02}, {0.05, -0.02, 0.04}}};

static void directions_match_the_library(void **) {
    for (int i = -20000; i <= 20000; i++) {
        const double angle = i * (PI / 4000);
        assert_close(compute_direction(angle).x, cos(angle), 1e-14);
        assert_close(compute_direction(angle).y, sin(angle), 1e-14);
    }
}

static void log_sums_hold_what_doubles_cannot(void **) {
    LogSum sum = log_sum_zero();
    log_sum_add(&sum, -INFINITY);
    assert_true(log_sum_total(sum) == -INFINITY);
    for (int i = 1; i <= 4; i++)
        log_sum_add(&sum, log(i) - 5000);
    log_sum_remove(&sum, log(3) - 5000);
    assert_close(log_sum_total(sum), log(7) - 5000, 1e-9);
    assert_close(log_add(log(2) + 900, log(3) + 900), log(5) + 900, 1e-9);
}

static void a_gaussian_integrates_to_one_across_the_wrap(void **) {
    Gaussian gaussian;
    assert_true(gaussian_init(&gaussian, (Pose){0, 0, 3.1}, &SKEWED));
    double total = 0;
    for (int x = -25; x <= 25; x++)
        for (int y = -25; y <= 25; y++)
            for (int turn = 0; turn < 100; turn++) {
                const double sigmas =
                    gaussian_distance(&gaussian, (Pose){x * 0.2, y * 0.2, turn * TAU / 100});
                total += exp(gaussian_log_peak(&gaussian) - square(sigmas) / 2) * 0.04 * TAU / 100;
            }
    assert_close(total, 1, 1e-4);
    assert_false(gaussian_init(&gaussian, (Pose){0, 0, 0},
                               &(Covariance){{{1, 2, 0}, {2, 1, 0}, {0, 0, 1}}}));
}

static void no_pose_in_a_box_is_nearer_than_its_least_distance(void **) {
    Gaussian gaussian;
    assert_true(gaussian_init(&gaussian, (Pose){0, 0, 1}, &SKEWED));
    Random random = random_seeded(1);
    const Box everywhere = {.half = {4, 4, PI}};
    for (int trial = 0; trial < 2000; trial++) {
        const double size = exp(random_between(&random, -4, 1));
        const Box box = {.centre = box_draw(&everywhere, (Point){1, 0}, &random),
                         .half = {size, size / 2, size / 3}};
        const double least = gaussian_min_distance(&gaussian, box.centre, box.half);
        for (int i = 0; i < 20; i++)
            assert_true(gaussian_distance(&gaussian, box_draw(&box, (Point){1, 0}, &random)) >=
                        least);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directions_match_the_library),
        cmocka_unit_test(log_sums_hold_what_doubles_cannot),
        cmocka_unit_test(a_gaussian_integrates_to_one_across_the_wrap),
        cmocka_unit_test(no_pose_in_a_box_is_nearer_than_its_least_distance),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
