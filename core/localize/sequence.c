#include "core/localize/sequence.h"

#include "core/base/moments.h"
#include "core/base/vector_math.h"
#include "core/estimate/scan_matching.h"
#include "core/model/motion.h"

#include <string.h>

// Scan matching can correct a heading that is several times worse than the motion model expects.
constexpr double MATCHING_HEADING_SCALE = 2;
// The drive ends, going back, where a step's position is less certain than this.
constexpr double MAX_POSITION_SIGMA_METRES = 0.5;
// Points carry no noise of their own, so only those of well-placed steps are used.
constexpr double MAX_POINT_SIGMA_METRES = 0.15;
// Two measurements without ids are of one landmark within this, plus three standard deviations.
constexpr double SAME_LANDMARK_METRES = 0.3;
// An endpoint this far in front of another scan's surface contradicts it.
constexpr double CONTRADICTION_METRES = 0.4;
constexpr double MAX_CONTRADICTION_RATIO = 0.7; // of such endpoints to those on its surfaces
// Bounds the quadratic search for duplicates.
constexpr size_t MAX_MERGED_FEATURES = 2000;

// The pose of a step in the frame of the current one.
typedef struct {
    Pose pose;
    double position_variance, heading_variance; // the former along the least certain direction
} Placement;

typedef struct {
    const Context *context;
    MergedPerception *merged;
    SurfacePoints reference; // of the steps placed last, in the frame of the current one
} Merger;

static Point locate_observation(const Observation *observation) {
    return pose_apply((Pose){0, 0, observation->bearing}, (Point){observation->range, 0});
}

// Returns the standard deviation that `placement` adds to a measurement at `range`.
static double get_placement_sigma(const Placement *placement, double range) {
    return sqrt(placement->position_variance + placement->heading_variance * square(range));
}

static bool is_near(Point a, Point b, double sigma) {
    return square(a.x - b.x) + square(a.y - b.y) < square(SAME_LANDMARK_METRES + 3 * sigma);
}

static void add_scans(MergedPerception *merged, const Perception *step, const Placement *placement,
                      double mean_range) {
    for (size_t i = 0; i < step->scan_count; i++) {
        Scan scan = step->scans[i];
        scan.frame = pose_compose(placement->pose, scan.frame);
        scan.frame_sigma = hypot(scan.frame_sigma, get_placement_sigma(placement, mean_range));
        merged->scans[merged->perception.scan_count++] = scan;
    }
}

// The first `newer_count` merged points are from later steps.
static void add_points(MergedPerception *merged, const Perception *step,
                       const Placement *placement) {
    const size_t newer_count = merged->perception.point_count;
    for (size_t i = 0; i < step->point_count && newer_count < MAX_MERGED_FEATURES; i++) {
        const Point point = pose_apply(placement->pose, step->points[i]);
        const double sigma =
            get_placement_sigma(placement, hypot(step->points[i].x, step->points[i].y));
        bool is_new = sigma <= MAX_POINT_SIGMA_METRES;
        for (size_t k = 0; is_new && k < newer_count; k++)
            is_new = !is_near(point, merged->points[k], sigma);
        if (is_new)
            merged->points[merged->perception.point_count++] = point;
    }
}

static void add_observations(MergedPerception *merged, const Perception *step,
                             const Placement *placement) {
    const size_t newer_count = merged->perception.observation_count;
    for (size_t i = 0; i < step->observation_count && newer_count < MAX_MERGED_FEATURES; i++) {
        const Observation *observation = &step->observations[i];
        const Point point = pose_apply(placement->pose, locate_observation(observation));
        const double sigma =
            hypot(observation->position_sigma, get_placement_sigma(placement, observation->range));
        bool is_new = true;
        for (size_t k = 0; is_new && k < newer_count; k++) {
            const Observation *newer = &merged->observations[k];
            const bool may_be_same =
                !newer->id || !observation->id || strcmp(newer->id, observation->id) == 0;
            is_new = !may_be_same ||
                     !is_near(point, locate_observation(newer), sigma + SAME_LANDMARK_METRES);
        }
        if (is_new)
            merged->observations[merged->perception.observation_count++] =
                (Observation){.range = max_double(hypot(point.x, point.y), 1e-6),
                              .bearing = atan2(point.y, point.x),
                              .id = observation->id,
                              .position_sigma = sigma};
    }
}

static double find_max_range(const Scan *scan) {
    double max_range = 0;
    for (size_t i = 0; i < scan->range_count; i++)
        max_range = fmax(max_range, scan->ranges[i]);
    return max_range;
}

// Returns the range that `scan` measured towards `local`, a point in the scanner's frame. It is NAN
// outside the field of view, and INFINITY for a beam without a return.
static double get_range_towards(const Scan *scan, Point local) {
    const double beam = round(scan_find_beam(scan, local));
    return beam < (double)scan->range_count ? fmin(scan->ranges[(size_t)beam], INFINITY) : NAN;
}

// Returns whether too many of `points`, at `pose` in the frame of `later`, lie in space that its
// scans saw to be free. Then odometry jumped, or the robot was carried.
static bool contradicts_scans(const SurfacePoints *points, Pose pose, const Perception *later) {
    size_t agreement_count = 0;
    size_t contradiction_count = 0;
    for (size_t s = 0; s < later->scan_count; s++) {
        const Scan *scan = &later->scans[s];
        const Pose in_scanner = pose_between(pose_compose(scan->frame, scan->mount), pose);
        const double max_range = find_max_range(scan);
        for (size_t i = 0; i < points->count; i++) {
            const Point local = pose_apply(in_scanner, (Point){points->x[i], points->y[i]});
            const double distance = hypot(local.x, local.y);
            if (distance > max_range - CONTRADICTION_METRES)
                continue;
            const double excess = get_range_towards(scan, local) - distance;
            agreement_count += fabs(excess) <= CONTRADICTION_METRES;
            contradiction_count += excess > CONTRADICTION_METRES;
        }
    }
    return (double)contradiction_count > MAX_CONTRADICTION_RATIO * (double)agreement_count;
}

// Returns the distribution of the pose reached by `delta` from `origin`, given `origin`.
static Gaussian predict_pose(Pose origin, Pose delta, double heading_scale) {
    MotionConfig motion = get_default_motion_config();
    motion.theta_per_metre *= heading_scale;
    motion.theta_per_radian *= heading_scale;
    const Gaussian step = motion_step(&motion, delta);
    Covariance covariance = {};
    for (int column = 0; column < 3; column++) {
        const Point xy = rotate_point((Point){step.root[0][column], step.root[1][column]},
                                      compute_direction(origin.theta));
        covariance_add(&covariance, 1, (Pose){xy.x, xy.y, step.root[2][column]});
    }
    // A robot that reports no motion may still have moved a little.
    for (int axis = 0; axis < 3; axis++)
        covariance.at[axis][axis] += 1e-5;
    Gaussian prediction;
    return gaussian_init(&prediction, pose_compose(origin, delta), &covariance) ? prediction : step;
}

// Moves `placement` to `estimate`, whose covariance is relative to it.
static void advance_placement(Placement *placement, const Gaussian *estimate) {
    const double (*root)[3] = estimate->root;
    const double distance =
        hypot(estimate->mean.x - placement->pose.x, estimate->mean.y - placement->pose.y);
    placement->position_variance += square(root[0][0]) + square(root[1][0]) + square(root[1][1]) +
                                    placement->heading_variance * square(distance);
    placement->heading_variance += square(root[2][0]) + square(root[2][1]) + square(root[2][2]);
    placement->pose = estimate->mean;
}

// Writes the points of the scans and points of `perception`, and their mean range.
static Status extract_points(const Context *context, Perception perception, SurfacePoints *points,
                             double *mean_range) {
    perception.observation_count = 0;
    Rays rays;
    const Status status = rays_from_perception(context, &perception, &rays);
    extract_surface_points(&rays, points);
    *mean_range = 0;
    for (size_t i = 0; i < rays.count; i++)
        *mean_range += rays.items[i].range / (double)rays.count;
    memory_free(rays.items);
    return status == RELOCD_IMPOSSIBLE ? RELOCD_OK : status;
}

// Places `step` before `later`, which is at `placement`, and adds its measurements. Clears
// `is_connected` if it cannot be placed.
static Status add_step(Merger *merger, const relocd_step *step, const relocd_step *later,
                       Placement *placement, bool *is_connected) {
    SurfacePoints points;
    double mean_range = 0;
    const Status status = extract_points(merger->context, step->perception, &points, &mean_range);
    if (status != RELOCD_OK)
        return status;
    if (later) {
        const Pose later_pose = placement->pose;
        const Gaussian prediction =
            predict_pose(later_pose, pose_between(later->odometry, step->odometry),
                         points.count > 0 ? MATCHING_HEADING_SCALE : 1);
        const Gaussian estimate = match_surface_points(&points, &merger->reference, &prediction);
        advance_placement(placement, &estimate);
        *is_connected = placement->position_variance <= square(MAX_POSITION_SIGMA_METRES) &&
                        !contradicts_scans(&points, pose_between(later_pose, estimate.mean),
                                           &later->perception);
    }
    if (!*is_connected)
        return RELOCD_OK;
    surface_points_add(&merger->reference, &points, placement->pose);
    add_scans(merger->merged, &step->perception, placement, mean_range);
    add_points(merger->merged, &step->perception, placement);
    add_observations(merger->merged, &step->perception, placement);
    return RELOCD_OK;
}

Status merge_steps(const Context *context, const relocd_step *previous_steps, size_t step_count,
                   const relocd_step *current, MergedPerception *merged) {
    Perception capacity = current->perception;
    for (size_t i = 0; i < step_count; i++) {
        capacity.scan_count += previous_steps[i].perception.scan_count;
        capacity.point_count += previous_steps[i].perception.point_count;
        capacity.observation_count += previous_steps[i].perception.observation_count;
    }
    *merged = (MergedPerception){
        .scans = context_allocate(context, capacity.scan_count, sizeof(Scan)),
        .points = context_allocate(context, capacity.point_count, sizeof(Point)),
        .observations = context_allocate(context, capacity.observation_count, sizeof(Observation))};
    if (!merged->scans || !merged->points || !merged->observations)
        return RELOCD_OUT_OF_MEMORY;
    merged->perception = (Perception){
        .scans = merged->scans, .points = merged->points, .observations = merged->observations};

    Merger merger = {.context = context, .merged = merged};
    Placement placement = {};
    bool is_connected = true;
    Status status = add_step(&merger, current, nullptr, &placement, &is_connected);
    const relocd_step *later = current;
    for (size_t i = step_count; i-- > 0 && status == RELOCD_OK && is_connected;) {
        status = add_step(&merger, &previous_steps[i], later, &placement, &is_connected);
        later = &previous_steps[i];
        is_connected &= !context_is_cancelled(context);
    }
    return status;
}

void merged_perception_free(MergedPerception *merged) {
    memory_free(merged->scans);
    memory_free(merged->points);
    memory_free(merged->observations);
    *merged = (MergedPerception){};
}
