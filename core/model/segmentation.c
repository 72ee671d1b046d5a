#include "core/model/segmentation.h"

constexpr double MAX_FOREGROUND_WIDTH_METRES = 1.3;
// Neighbouring endpoints are on different segments beyond this distance, plus this many beam
// spacings for a surface at a slant.
constexpr double SEGMENT_GAP_METRES = 0.15;
constexpr double SEGMENT_GAP_BEAMS = 3;
// A partly occluded segment needs this many returns to differ from a wall at a slant.
constexpr size_t MIN_OCCLUDED_RETURN_COUNT = 3;
// The range error that a straight run of returns may have: a constant plus a fraction of the range.
constexpr size_t STRAIGHT_RUN_LENGTH = 4;
constexpr double STRAIGHT_TOLERANCE_METRES = 0.04;
constexpr double STRAIGHT_TOLERANCE_FRACTION = 0.008;

static double get_squared_distance(const Ray *a, const Ray *b) {
    return square(a->end.x - b->end.x) + square(a->end.y - b->end.y);
}

static size_t find_segment_end(const Ray *rays, size_t first, size_t count,
                               double angle_increment) {
    size_t end = first + 1;
    for (; end < count; end++) {
        const double range = min_double(rays[end - 1].range, rays[end].range);
        const double max_gap = SEGMENT_GAP_METRES + SEGMENT_GAP_BEAMS * angle_increment * range;
        if (get_squared_distance(&rays[end - 1], &rays[end]) > square(max_gap))
            break;
    }
    return end;
}

typedef enum { EDGE_OCCLUDED, EDGE_BEHIND_FOREGROUND, EDGE_IN_FRONT } EdgeType;

// `neighbour` is the return beside the segment, or nullptr.
static EdgeType classify_edge(const Ray *edge, const Ray *neighbour) {
    if (!neighbour || neighbour->range > edge->range)
        return EDGE_IN_FRONT;
    return neighbour->is_foreground ? EDGE_BEHIND_FOREGROUND : EDGE_OCCLUDED;
}

// The distance between its edges would not do, as those of a whole room meet.
static bool is_segment_small(const Ray *rays, size_t count) {
    for (size_t i = count; i-- > 1;)
        if (get_squared_distance(&rays[i], rays) > square(MAX_FOREGROUND_WIDTH_METRES))
            return false;
    return true;
}

static void label_foreground(Ray *rays, size_t count, double angle_increment) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = find_segment_end(rays, first, count, angle_increment);
        rays[first].starts_segment = true;
        const EdgeType before = classify_edge(&rays[first], first > 0 ? &rays[first - 1] : nullptr);
        const EdgeType after = classify_edge(&rays[end - 1], end < count ? &rays[end] : nullptr);
        const EdgeType min_other_edge =
            end - first >= MIN_OCCLUDED_RETURN_COUNT ? EDGE_BEHIND_FOREGROUND : EDGE_IN_FRONT;
        if (before + after >= EDGE_IN_FRONT + min_other_edge &&
            is_segment_small(rays + first, end - first))
            for (size_t i = first; i < end; i++)
                rays[i].is_foreground = true;
    }
}

// Returns whether each inner ray of a run meets the line through the outer endpoints near its own.
static bool is_run_straight(const Ray *run) {
    const Point first = run->end;
    const Point chord = {run[STRAIGHT_RUN_LENGTH - 1].end.x - first.x,
                         run[STRAIGHT_RUN_LENGTH - 1].end.y - first.y};
    bool is_straight = true;
    for (const Ray *ray = run + 1; ray < run + STRAIGHT_RUN_LENGTH - 1; ray++) {
        const double offset = (first.x - ray->end.x) * chord.y - (first.y - ray->end.y) * chord.x;
        const double incidence = ray->direction.x * chord.y - ray->direction.y * chord.x;
        is_straight &= fabs(offset) <= fabs(incidence) * (STRAIGHT_TOLERANCE_METRES +
                                                          STRAIGHT_TOLERANCE_FRACTION * ray->range);
    }
    return is_straight;
}

void label_segments(Ray *rays, size_t count, double angle_increment) {
    // The second pass finds the segments that those of the first pass partly occlude.
    for (int pass = 0; pass < 2; pass++)
        label_foreground(rays, count, angle_increment);

    size_t straight_end = 0; // of the last straight run
    for (size_t i = 0; i < count; i++) {
        if (i + STRAIGHT_RUN_LENGTH <= count && is_run_straight(&rays[i]))
            straight_end = i + STRAIGHT_RUN_LENGTH;
        rays[i].is_irregular = i >= straight_end;
    }
}
