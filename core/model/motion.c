#include "core/model/motion.h"

#include "core/base/moments.h"

// The lateral variance of a differential drive, relative to that along its path.
constexpr double LATERAL_VARIANCE_RATIO = 0.5;
// The standard deviations of a slip: a constant, plus a fraction of the reported motion.
constexpr double SLIP_SIGMA_METRES = 0.2;
constexpr double SLIP_SIGMA_RADIANS = 0.15;
constexpr double SLIP_FRACTION = 0.3;

MotionConfig get_default_motion_config(void) {
    return (MotionConfig){.type = RELOCD_MOTION_DIFFERENTIAL,
                          .xy_per_metre = 0.05,
                          .xy_per_radian = 0.05,
                          .theta_per_metre = 0.04,
                          .theta_per_radian = 0.1,
                          .walk_xy = 0.2,
                          .walk_theta = 0.15};
}

static Gaussian make_isotropic_step(Pose mean, double xy, double theta) {
    return (Gaussian){mean, {{xy, 0, 0}, {0, xy, 0}, {0, 0, theta}}};
}

Gaussian motion_step(const MotionConfig *motion, Pose delta) {
    if (motion->type == RELOCD_MOTION_NONE)
        return make_isotropic_step((Pose){0, 0, 0}, motion->walk_xy, motion->walk_theta);
    const double distance = hypot(delta.x, delta.y);
    const double rotation = fabs(delta.theta);
    const Point direction =
        distance > 0 ? (Point){delta.x / distance, delta.y / distance} : (Point){1, 0};
    const double translation_variance = square(motion->xy_per_metre) * distance;
    const double rotation_variance = square(motion->xy_per_radian) * rotation;
    const double heading =
        square(motion->theta_per_metre) * distance + square(motion->theta_per_radian) * rotation;
    const double lateral_variance = motion->type == RELOCD_MOTION_DIFFERENTIAL
                                        ? LATERAL_VARIANCE_RATIO * translation_variance
                                        : translation_variance;

    // A heading error that accumulates along the path causes a lateral error, as in Brownian
    // motion.
    Covariance covariance = {};
    covariance_add(&covariance, translation_variance + rotation_variance,
                   (Pose){direction.x, direction.y, 0});
    covariance_add(&covariance,
                   lateral_variance + rotation_variance + heading * square(distance) / 12,
                   (Pose){-direction.y, direction.x, 0});
    covariance_add(&covariance, heading, (Pose){-delta.y / 2, delta.x / 2, 1});
    Gaussian step;
    return gaussian_init_semidefinite(&step, delta, &covariance) ? step
                                                                 : make_isotropic_step(delta, 0, 0);
}

Gaussian motion_slip(const MotionConfig *motion, Pose delta) {
    if (motion->type == RELOCD_MOTION_NONE)
        return make_isotropic_step((Pose){0, 0, 0}, SLIP_SIGMA_METRES + 2 * motion->walk_xy,
                                   SLIP_SIGMA_RADIANS + 2 * motion->walk_theta);
    return make_isotropic_step(delta, SLIP_SIGMA_METRES + SLIP_FRACTION * hypot(delta.x, delta.y),
                               SLIP_SIGMA_RADIANS + SLIP_FRACTION * fabs(delta.theta));
}
