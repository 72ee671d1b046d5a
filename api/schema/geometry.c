#include "api/schema/geometry.h"

#include "api/base/limits.h"
#include "api/base/numeric.h"
#include "api/base/text.h"
#include "api/schema/envelope.h"

#include <float.h>

// Ours, then those of a VDA 5050 position, then those of an Open-RMF location.
#define FLAT_POSE_FIELDS                                                                           \
    "x y z theta "                                                                                 \
    "mapId mapDescription positionInitialized localized localizationScore deviationRange "         \
    "yaw map level_name t index obey_approach_speed_limit approach_speed_limit"

// A variance of smaller magnitude is zero with a rounding error.
constexpr double MIN_VARIANCE = MIN_SIGMA * MIN_SIGMA / 2;
constexpr size_t ROS_COVARIANCE_SIDE = 6;
constexpr size_t ROS_COVARIANCE_ENTRIES = ROS_COVARIANCE_SIDE * ROS_COVARIANCE_SIDE;

static double read_bounded_number(Field object, const char *name, double limit) {
    return field_read_number(field_get(object, name), -limit, limit);
}

relocd_point read_point(Field field, const char *names, double limit) {
    double at[3];
    if (field_get_kind(field) == FIELD_OBJECT) {
        field_expect_object(field, names);
        at[0] = read_bounded_number(field, "x", limit);
        at[1] = read_bounded_number(field, "y", limit);
    } else {
        const bool has_z =
            text_find_word(names, "z") >= 0 && field_count_items(field, 0, SIZE_MAX) == 3;
        field_read_numbers(field, limit, at, has_z ? 3 : 2);
    }
    return (relocd_point){at[0], at[1]};
}

double read_angle(Field field) {
    const double angle = field_read_number(field, -MAX_COORDINATE_METRES, MAX_COORDINATE_METRES);
    if (fabs(angle) > MAX_ANGLE_RADIANS)
        field_fail(field, "is %g, more than a full turn; give it in radians, not degrees", angle);
    return angle;
}

static double read_yaw(Field quaternion) {
    field_expect_message(quaternion, "x y z w");
    const double x = field_read_number_or(field_get(quaternion, "x"), -2, 2, 0);
    const double y = field_read_number_or(field_get(quaternion, "y"), -2, 2, 0);
    const double z = read_bounded_number(quaternion, "z", 2);
    const double w = read_bounded_number(quaternion, "w", 2);
    // Valid for any norm. The zero quaternion, ROS 1's unset orientation, gives 0.
    return atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z);
}

// Reads a geometry_msgs/Pose or Transform, which differ only in the names of their members.
static relocd_pose read_ros_pose(Field position, Field orientation) {
    field_expect_message(position, "x y z");
    const double x = read_bounded_number(position, "x", MAX_COORDINATE_METRES);
    const double y = read_bounded_number(position, "y", MAX_COORDINATE_METRES);
    return (relocd_pose){x, y, read_yaw(orientation)};
}

static relocd_pose read_flat_pose(Field field) {
    field_expect_object(field, FLAT_POSE_FIELDS);
    const double x = read_bounded_number(field, "x", MAX_COORDINATE_METRES);
    const double y = read_bounded_number(field, "y", MAX_COORDINATE_METRES);
    Field heading = field_get(field, "theta");
    if (field_is_present(field_get(field, "yaw")))
        field_select_one(field, "theta yaw", &heading);
    return (relocd_pose){x, y,
                         relocd_wrap_angle(field_read_number(heading, -MAX_COORDINATE_METRES,
                                                             MAX_COORDINATE_METRES))};
}

relocd_pose read_pose(Field field) {
    if (field_get_kind(field) == FIELD_ARRAY) {
        double row[3];
        field_read_numbers(field, MAX_COORDINATE_METRES, row, 3);
        return (relocd_pose){row[0], row[1], relocd_wrap_angle(row[2])};
    }
    field = unwrap_message(field);
    while (field_is_present(field_get(field, "pose")) && field_expect_message(field, "pose"))
        field = field_get(field, "pose");
    if (field_is_present(field_get(field, "transform")) && field_expect_message(field, "transform"))
        field = field_get(field, "transform");
    if (field_is_present(field_get(field, "position")) &&
        field_expect_message(field, "position orientation"))
        return read_ros_pose(field_get(field, "position"), field_get(field, "orientation"));
    if (field_is_present(field_get(field, "translation")) &&
        field_expect_message(field, "translation rotation"))
        return read_ros_pose(field_get(field, "translation"), field_get(field, "rotation"));
    return read_flat_pose(field);
}

const char *read_pose_map_name(Field pose) {
    static const char *const names[] = {"mapId", "map", "level_name"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const Field name = field_get(unwrap_message(pose), names[i]);
        if (field_is_present(name))
            return field_read_string(name, SIZE_MAX);
    }
    return "";
}

Field get_twist(Field odometry) {
    const Field outer = field_get(unwrap_message(odometry), "twist");
    const Field inner = field_get(outer, "twist");
    return field_is_present(inner) ? inner : outer;
}

relocd_pose read_twist(Field twist) {
    const Field linear = field_get(twist, "linear");
    const Field angular = field_get(twist, "angular");
    field_expect_message(twist, "linear angular");
    field_expect_message(linear, "x y z");
    field_expect_message(angular, "x y z");
    const double x = field_read_number_or(field_get(linear, "x"), -MAX_SPEED_METRES_PER_SECOND,
                                          MAX_SPEED_METRES_PER_SECOND, 0);
    const double y = field_read_number_or(field_get(linear, "y"), -MAX_SPEED_METRES_PER_SECOND,
                                          MAX_SPEED_METRES_PER_SECOND, 0);
    return (relocd_pose){x, y,
                         field_read_number_or(field_get(angular, "z"), -MAX_TURN_RADIANS_PER_SECOND,
                                              MAX_TURN_RADIANS_PER_SECOND, 0)};
}

// Three rows of three, symmetric.
static relocd_covariance read_covariance(Field field) {
    relocd_covariance covariance = {};
    if (!field_count_items(field, 3, 3))
        return covariance;
    double (*at)[3] = covariance.at;
    Field row = field_get_first(field);
    for (int i = 0; i < 3; i++, row = field_get_next(row))
        field_read_numbers(row, square(MAX_DISTANCE_METRES), at[i], 3);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < i; j++)
            if (fabs(at[i][j] - at[j][i]) > 1e-4 * sqrt(fabs(at[i][i] * at[j][j])))
                field_fail(field, "must be symmetric, but [%d][%d] is not [%d][%d]", i, j, j, i);
    return covariance;
}

// A PoseWithCovariance has six rows of six, for x, y, z, roll, pitch and yaw. ROS leaves them all
// zero when they are not known.
static bool read_ros_covariance(Field field, relocd_covariance *covariance) {
    static const size_t axes[] = {0, 1, 5};
    double entries[ROS_COVARIANCE_ENTRIES];
    if (!field_is_present(field) ||
        !field_read_numbers(field, DBL_MAX, entries, ROS_COVARIANCE_ENTRIES))
        return false;
    bool known = false;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            const double entry = entries[ROS_COVARIANCE_SIDE * axes[row] + axes[column]];
            if (fabs(entry) > square(MAX_DISTANCE_METRES))
                field_fail(field, "holds %g; the limit is %g", entry, square(MAX_DISTANCE_METRES));
            covariance->at[row][column] = entry;
            known |= entry != 0;
        }
    }
    return known;
}

bool read_pose_covariance(Field object, relocd_covariance *covariance) {
    Field given = field_get(object, "covariance");
    if (field_is_present(given) &&
        field_count_items(given, 0, SIZE_MAX) != ROS_COVARIANCE_ENTRIES) {
        *covariance = read_covariance(given);
        return true;
    }
    for (int depth = 0; depth < 2 && !field_is_present(given); depth++) {
        object = unwrap_message(field_get(object, "pose"));
        given = field_get(object, "covariance");
    }
    return read_ros_covariance(given, covariance);
}

// A localizer whose particles have collapsed reports a variance of 0, which is no estimate of its
// error. The axis then gets the default variance, and no correlation.
static void replace_zero_variances(relocd_covariance *covariance) {
    const double default_variances[] = {square(0.5), square(0.5), square(15 * PI / 180)};
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(covariance->at[axis][axis]) >= MIN_VARIANCE)
            continue;
        for (int other = 0; other < 3; other++)
            covariance->at[axis][other] = covariance->at[other][axis] = 0;
        covariance->at[axis][axis] = default_variances[axis];
    }
}

bool read_gaussian(Field object, relocd_gaussian *gaussian) {
    const relocd_pose mean = read_pose(field_get(object, "pose"));
    relocd_covariance covariance = {};
    read_pose_covariance(object, &covariance);
    replace_zero_variances(&covariance);
    *gaussian = (relocd_gaussian){mean, covariance};
    if (relocd_validate_gaussian(gaussian))
        field_fail(field_get(object, "covariance"),
                   "must be positive definite: no negative variance, and each correlation between "
                   "-1 and 1");
    return field_is_ok(object);
}

static relocd_interval read_interval(Field field, relocd_interval default_value) {
    double ends[2];
    if (!field_is_present(field) || !field_read_numbers(field, MAX_COORDINATE_METRES, ends, 2))
        return default_value;
    if (ends[0] >= ends[1])
        field_fail(field, "must be [low, high] with low below high");
    return (relocd_interval){ends[0], ends[1]};
}

static relocd_interval read_arc(Field field, relocd_interval full_circle) {
    if (!field_is_present(field) || !field_count_items(field, 2, 2))
        return full_circle;
    const double from = read_angle(field_get_first(field));
    const double to = read_angle(field_get_next(field_get_first(field)));
    if (to - from >= TAU)
        return full_circle;
    const double length = to > from ? to - from : TAU - fmod(from - to, TAU);
    if (from == to)
        field_fail(field, "holds no heading; give two different ends, or leave it out");
    return (relocd_interval){relocd_wrap_angle(from), relocd_wrap_angle(from) + length};
}

relocd_region read_region(Field field) {
    relocd_region region = relocd_get_unbounded_region();
    if (!field_is_present(field) || !field_expect_object(field, "x y theta near radius"))
        return region;
    region.x = read_interval(field_get(field, "x"), region.x);
    region.y = read_interval(field_get(field, "y"), region.y);
    region.theta = read_arc(field_get(field, "theta"), region.theta);
    const Field near = field_get(field, "near");
    const Field radius = field_get(field, "radius");
    if (field_is_present(near) || field_is_present(radius)) {
        // Accepts the `pose` of a response, and ignores its heading.
        region.centre = read_point(near, FLAT_POSE_FIELDS, MAX_COORDINATE_METRES);
        region.radius = field_read_number(radius, MIN_SIGMA, MAX_COORDINATE_METRES);
    }
    return region;
}
