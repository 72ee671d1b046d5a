// Status messages and pose arithmetic.
#include "core/base/pose.h"

const char *relocd_get_status_message(relocd_status status) {
    switch (status) {
    case RELOCD_OK:
        return "success";
    case RELOCD_INVALID_ARGUMENT:
        return "invalid argument";
    case RELOCD_OUT_OF_MEMORY:
        return "out of memory, or over the context's quota";
    case RELOCD_IMPOSSIBLE:
        return "no pose has any probability";
    case RELOCD_NOT_APPLICABLE:
        return "the method does not support this map or perception";
    case RELOCD_TOO_LARGE:
        return "the job exceeds a size or time limit";
    }
    return "unknown status";
}

double relocd_wrap_angle(double angle) {
    return angle_wrap(angle);
}

Pose relocd_compose_poses(Pose pose, Pose delta) {
    return pose_compose(pose, delta);
}

Pose relocd_get_relative_pose(Pose from, Pose to) {
    return pose_between(from, to);
}
