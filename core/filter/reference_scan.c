#include "core/filter/reference_scan.h"

#include "core/model/scan_preprocessing.h"

constexpr double UNITS_PER_METRE = 1000;
constexpr double MAPPED_RESIDUAL_METRES = 0.25;
constexpr double AGREEMENT_METRES = 0.3;

// Tests for motion. A range is unchanged within the first distance, and a motion shows in it if it
// would change it by the second.
constexpr double UNCHANGED_METRES = 0.05;
constexpr double MIN_PARALLAX_METRES = 0.08;
constexpr size_t MIN_VOTE_COUNT = 3;
constexpr size_t MIN_VOTE_RATIO = 4;
// Odometry's own noise must not count as parallax, so smaller rotations and sideways motions are
// ignored, and so are surfaces at a steeper slant to the beam than this slope.
constexpr double MIN_ROTATION_RADIANS = 0.05;
constexpr double MIN_LATERAL_METRES = 0.05;
constexpr double MAX_SURFACE_SLOPE = 4;

// A surface lies across the walls where a chord of this length has at least this slope to them.
constexpr Interval CROSS_CHORD_METRES = {0.1, 0.5};
constexpr double MIN_CROSS_SLOPE = 2;
constexpr size_t MAX_CROSS_POINT_COUNT = 16;

// `point` is in the robot's frame, and `heading` is the direction of `pose`.
static void add_point(ReferenceScan *reference, const GridLayer *grid_layer, Pose pose,
                      Point heading, Point point) {
    const Point offset = rotate_point(point, heading);
    reference->points[reference->point_count++] = (typeof(*reference->points)){
        .x = (int32_t)round_nearest(point.x * UNITS_PER_METRE),
        .y = (int32_t)round_nearest(point.y * UNITS_PER_METRE),
        .is_mapped =
            grid_layer && distance_field_get_metres(&grid_layer->distance_field,
                                                    (Point){pose.x + offset.x, pose.y + offset.y}) <
                              MAPPED_RESIDUAL_METRES};
}

// Writes up to MAX_CROSS_POINT_COUNT points on surfaces across `wall_direction`, and returns their
// count. Only these show a motion along an aisle, and the end of a rack is too narrow for patches.
static size_t find_cross_points(const Rays *rays, Point wall_direction, Point *points) {
    if (wall_direction.x == 0 && wall_direction.y == 0)
        return 0;
    size_t count = 0;
    const Ray *start = rays->items;
    for (const Ray *ray = start; ray < rays->items + rays->count && count < MAX_CROSS_POINT_COUNT;
         ray++) {
        start = ray->starts_segment ? ray : start;
        const Point chord =
            rotate_point((Point){ray->end.x - start->end.x, ray->end.y - start->end.y},
                         (Point){wall_direction.x, -wall_direction.y});
        const double squared_length = square(chord.x) + square(chord.y);
        if (squared_length < square(CROSS_CHORD_METRES.low))
            continue;
        if (squared_length < square(CROSS_CHORD_METRES.high) &&
            fabs(chord.y) > MIN_CROSS_SLOPE * fabs(chord.x))
            points[count++] =
                (Point){(ray->end.x + start->end.x) / 2, (ray->end.y + start->end.y) / 2};
        start = ray;
    }
    return count;
}

void reference_scan_set(ReferenceScan *reference, const UpdateContext *update, Pose pose) {
    reference->point_count = 0;
    reference->odometry_motion = reference->tracked_motion = (Pose){};
    const GridLayer *grid_layer = update->map->grid_layer;
    const Point heading = compute_direction(pose.theta);
    Point cross_points[MAX_CROSS_POINT_COUNT];
    const size_t cross_count =
        update->perception->scan_count > 0
            ? find_cross_points(update->rays, update->wall_direction, cross_points)
            : 0;
    for (size_t i = 0; i < cross_count; i++)
        add_point(reference, grid_layer, pose, heading, cross_points[i]);

    const Patches *view = update->view;
    const Pose inverse = window_get_inverse_pose(&update->state->window);
    const Point inverse_heading = compute_direction(inverse.theta);
    const size_t count = min_size(view->count, RELOCD_MAX_REFERENCE_POINTS - cross_count);
    for (size_t i = 0; i < count; i++) {
        const Patch *patch = &view->items[get_evenly_spaced_index(i, count, view->count)];
        const Point rotated = rotate_point(patch_get_endpoint(patch), inverse_heading);
        if (patch->type <= RELOCD_PATCH_OBJECT)
            add_point(reference, grid_layer, pose, heading,
                      (Point){inverse.x + rotated.x, inverse.y + rotated.y});
    }
}

// Transforms the reference's points to the frame of one scanner.
typedef struct {
    const Scan *scan;
    Point translation, rotation;
} ScannerFrame;

static ScannerFrame make_scanner_frame(const Scan *scan, Pose motion) {
    const Pose inverse =
        pose_between(pose_compose(pose_compose(motion, scan->frame), scan->mount), (Pose){});
    return (ScannerFrame){scan, {inverse.x, inverse.y}, compute_direction(inverse.theta)};
}

typedef struct {
    double excess;  // of the measured range over the point's distance; NAN without a return
    bool is_smooth; // the beams on either side are on one surface that faces the scanner
} RangeSample;

static RangeSample sample_range(const ScannerFrame *frame, const ReferenceScan *reference,
                                size_t index) {
    const Scan *scan = frame->scan;
    const Point rotated = rotate_point((Point){reference->points[index].x / UNITS_PER_METRE,
                                               reference->points[index].y / UNITS_PER_METRE},
                                       frame->rotation);
    const Point local = {frame->translation.x + rotated.x, frame->translation.y + rotated.y};
    const double beam = scan_find_beam(scan, local);
    if (!(beam + 1 < (double)scan->range_count))
        return (RangeSample){NAN, false};
    const double distance = sqrt(square(local.x) + square(local.y));
    const double before = scan->ranges[(size_t)beam] - distance;
    const double after = scan->ranges[(size_t)beam + 1] - distance;
    if (fabs(after - before) <=
        UNCHANGED_METRES + MAX_SURFACE_SLOPE * distance * fabs(scan->angle_increment))
        return (RangeSample){before + (beam - floor(beam)) * (after - before), true};
    if (before * after < 0)
        return (RangeSample){0, false};
    return (RangeSample){fabs(before) < fabs(after) || isnan(after) ? before : after, false};
}

ScanAgreement reference_scan_compare(const ReferenceScan *reference, const Perception *perception,
                                     Pose motion) {
    ScanAgreement agreement = {};
    for (size_t s = 0; s < perception->scan_count; s++) {
        const ScannerFrame frame = make_scanner_frame(&perception->scans[s], motion);
        for (size_t i = 0; i < reference->point_count; i++) {
            const double excess = sample_range(&frame, reference, i).excess;
            agreement.visible_count += !isnan(excess);
            agreement.agreement_count += fabs(excess) < AGREEMENT_METRES;
        }
    }
    return agreement;
}

MotionTest reference_scan_test_motion(const ReferenceScan *reference,
                                      const Perception *perception) {
    Pose motion = reference->odometry_motion;
    motion.y = fabs(motion.y) < MIN_LATERAL_METRES ? 0 : motion.y;
    motion.theta = fabs(motion.theta) < MIN_ROTATION_RADIANS ? 0 : motion.theta;
    size_t absent_count = 0;
    size_t present_count = 0;
    for (size_t s = 0; s < perception->scan_count; s++) {
        const ScannerFrame unmoved = make_scanner_frame(&perception->scans[s], (Pose){});
        const ScannerFrame moved = make_scanner_frame(&perception->scans[s], motion);
        for (size_t i = 0; i < reference->point_count; i++) {
            if (!reference->points[i].is_mapped)
                continue;
            const RangeSample still = sample_range(&unmoved, reference, i);
            if (!still.is_smooth)
                continue;
            // A nearer return may be an obstacle that passes, unless the motion explains it.
            const RangeSample sample = sample_range(&moved, reference, i);
            const double excess = sample.excess;
            if (fabs(still.excess) < UNCHANGED_METRES)
                absent_count +=
                    sample.is_smooth && fabs(excess - still.excess) > MIN_PARALLAX_METRES;
            else if (fabs(still.excess) > MIN_PARALLAX_METRES)
                present_count +=
                    still.excess > -AGREEMENT_METRES || fabs(excess) < AGREEMENT_METRES;
        }
    }
    if (absent_count >= MIN_VOTE_COUNT && absent_count >= MIN_VOTE_RATIO * present_count)
        return MOTION_ABSENT;
    return present_count >= MIN_VOTE_COUNT ? MOTION_PRESENT : MOTION_UNKNOWN;
}
