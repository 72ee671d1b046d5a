#include "core/model/ray_march.h"

#include "core/model/free_space.h"

constexpr double LATERAL_TOLERANCE_METRES = 0.11;
constexpr double END_MARGIN_METRES = 0.2;
// A beam that ends in a wall hit it, even if the wall is drawn this thick.
constexpr double WALL_END_MARGIN_METRES = 0.6;

// A detour around an obstacle starts and ends this many lateral tolerances from it.
constexpr float DETOUR_BEFORE = 1.5F;
constexpr float DETOUR_AFTER = 2.5F;
// A beam that needs more, as along a wall, counts as unobstructed.
constexpr int MAX_STEPS = 100;
constexpr int MAX_DETOURS = 4;

// Marching uses fixed point. Lengths are in the distance field's steps, directions in
// 1 / DIRECTION_SCALE, and so positions in 1 / POSITION_SCALE cells.
constexpr int DIRECTION_SCALE = 65536;
constexpr int POSITION_SCALE = DIRECTION_SCALE * DISTANCE_STEPS_PER_CELL;
constexpr int MIN_STEP = DISTANCE_STEPS_PER_CELL * 7 / 10;
// The lowest distance to a wall outside the distance field.
constexpr int OUTSIDE_DISTANCE = DISTANCE_MARGIN_LEAVES * DISTANCE_STEPS_PER_CELL;

// A line segment, on which cell (i, j) reaches from (i, j) to (i + 1, j + 1).
typedef struct {
    int64_t x, y, dx, dy;
    int64_t progress, length;
} Segment;

RayMarch ray_march_make(const DistanceField *field, double angular_tolerance) {
    const double scale = field->cells_per_metre;
    return (RayMarch){.distance_field = field,
                      .lateral_tolerance = (float)max_double(LATERAL_TOLERANCE_METRES * scale, 2),
                      .angular_tolerance = (float)angular_tolerance,
                      .start_margin = (float)max_double(ROBOT_RADIUS_METRES * scale, 2),
                      .end_margin = (float)max_double(END_MARGIN_METRES * scale, 3),
                      .wall_end_margin = (float)max_double(WALL_END_MARGIN_METRES * scale, 3)};
}

// Returns the distance to the nearest wall at `offset` along `segment`, in steps.
static inline int get_distance_at(const DistanceField *field, const Segment *segment,
                                  int64_t offset) {
    const uint64_t x = (uint64_t)(segment->x + offset * segment->dx) / POSITION_SCALE;
    const uint64_t y = (uint64_t)(segment->y + offset * segment->dy) / POSITION_SCALE;
    const uint64_t width = (uint64_t)field->width;
    return x < width && y < (uint64_t)field->height ? field->distances[y * width + x]
                                                    : OUTSIDE_DISTANCE;
}

// Advances the segments in `mask` until they end or meet a wall, and returns the mask of those that
// met one. They are interleaved, so that their loads overlap.
static uint64_t march_segments(const DistanceField *field, Segment *segments, uint64_t mask) {
    Segment *active[RAY_MARCH_BATCH_SIZE];
    size_t active_count = 0;
    for (uint64_t bits = mask; bits; bits &= bits - 1)
        active[active_count++] = &segments[__builtin_ctzll(bits)];
    for (int step = 0; active_count > 0 && step < MAX_STEPS; step++) {
        size_t next_count = 0;
        for (size_t i = 0; i < active_count; i++) {
            Segment *segment = active[i];
            const int64_t distance = get_distance_at(field, segment, segment->progress);
            // Off a wall the distance is at least a cell, so only on one is the step zero.
            const int64_t min_step = distance < MIN_STEP ? distance : MIN_STEP;
            segment->progress += distance - MIN_STEP > min_step ? distance - MIN_STEP : min_step;
            active[next_count] = segment;
            const int64_t remaining = segment->length - segment->progress;
            next_count += (distance < remaining ? distance : remaining) > 0;
        }
        active_count = next_count;
    }
    while (active_count > 0)
        mask ^= UINT64_C(1) << (size_t)(active[--active_count] - segments);
    for (uint64_t bits = mask; bits; bits &= bits - 1) {
        const unsigned i = (unsigned)__builtin_ctzll(bits);
        mask ^= (uint64_t)(segments[i].progress >= segments[i].length) << i;
    }
    return mask;
}

// Returns `factor` times the lateral tolerance at the segment's progress.
static int64_t scale_tolerance(const RayMarch *march, const Segment *segment, float factor) {
    return (int64_t)(factor * (march->lateral_tolerance * DISTANCE_STEPS_PER_CELL +
                               march->angular_tolerance * (float)segment->progress));
}

// Returns the mask of the `stopped` beams that are also stopped slightly to their left and right.
static uint64_t try_detours(const RayMarch *march, const Segment *beams, uint64_t stopped) {
    static const float OFFSETS[] = {1, -1, 0.5F, -0.5F};
    for (size_t k = 0; k < sizeof OFFSETS / sizeof *OFFSETS; k++) {
        Segment detours[RAY_MARCH_BATCH_SIZE];
        for (uint64_t bits = stopped; bits; bits &= bits - 1) {
            const int i = __builtin_ctzll(bits);
            const int64_t offset = scale_tolerance(march, &beams[i], OFFSETS[k]);
            detours[i] = beams[i];
            detours[i].x -= offset * beams[i].dy;
            detours[i].y += offset * beams[i].dx;
            detours[i].progress -= scale_tolerance(march, &beams[i], DETOUR_BEFORE);
            detours[i].length = beams[i].progress + scale_tolerance(march, &beams[i], DETOUR_AFTER);
        }
        stopped = march_segments(march->distance_field, detours, stopped);
    }
    return stopped;
}

// Returns the part of `ray` between its margins.
static Segment make_segment(const RayMarch *march, Pose pose, Point heading, const Ray *ray) {
    const double scale = march->distance_field->cells_per_metre;
    const Point origin = rotate_point(ray->origin, heading);
    const Point direction = rotate_point(ray->direction, heading);
    Segment segment = {.x = (int64_t)((pose.x + 0.5 + origin.x * scale) * POSITION_SCALE),
                       .y = (int64_t)((pose.y + 0.5 + origin.y * scale) * POSITION_SCALE),
                       .dx = (int64_t)(direction.x * DIRECTION_SCALE),
                       .dy = (int64_t)(direction.y * DIRECTION_SCALE),
                       .progress = (int64_t)(march->start_margin * DISTANCE_STEPS_PER_CELL),
                       .length = (int64_t)(ray->range * scale * DISTANCE_STEPS_PER_CELL)};
    const bool ends_in_wall = get_distance_at(march->distance_field, &segment, segment.length) == 0;
    const double margin = ends_in_wall ? march->wall_end_margin : march->end_margin;
    segment.length -= (int64_t)((margin + 2 * ray->extra_sigma * scale) * DISTANCE_STEPS_PER_CELL);
    return segment;
}

uint64_t ray_march_find_crossings(const RayMarch *march, Pose pose, const Ray *rays, size_t count,
                                  Point *crossings) {
    const Point heading = compute_direction(pose.theta);
    Segment beams[RAY_MARCH_BATCH_SIZE];
    uint64_t active = 0;
    for (size_t i = 0; i < count; i++) {
        beams[i] = make_segment(march, pose, heading, &rays[i]);
        active |= (uint64_t)(beams[i].progress < beams[i].length) << i;
    }
    uint64_t obstructed = 0;
    for (int detour = 0; active && detour < MAX_DETOURS; detour++) {
        const uint64_t stopped = march_segments(march->distance_field, beams, active);
        obstructed |= try_detours(march, beams, stopped);
        active = stopped & ~obstructed;
        for (uint64_t bits = active; bits; bits &= bits - 1) {
            Segment *beam = &beams[__builtin_ctzll(bits)];
            beam->progress += scale_tolerance(march, beam, DETOUR_AFTER);
        }
    }
    for (uint64_t bits = obstructed; bits; bits &= bits - 1) {
        const Segment *beam = &beams[__builtin_ctzll(bits)];
        crossings[beam - beams] =
            (Point){(double)(beam->x + beam->progress * beam->dx) / POSITION_SCALE - 0.5,
                    (double)(beam->y + beam->progress * beam->dy) / POSITION_SCALE - 0.5};
    }
    return obstructed;
}
