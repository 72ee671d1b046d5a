#include "core/model/landmark_terms.h"

constexpr int GROUP_SIZE = 8;

typedef struct {
    double x[BATCH_SIZE], y[BATCH_SIZE], cosine[BATCH_SIZE], sine[BATCH_SIZE];
    double translation[BATCH_SIZE], rotation[BATCH_SIZE];
    // Of the current term: its direction and endpoint in the map frame, and its best match.
    double direction_x[BATCH_SIZE], direction_y[BATCH_SIZE], end_x[BATCH_SIZE], end_y[BATCH_SIZE];
    double mahalanobis_squared[BATCH_SIZE], min_mahalanobis_squared[BATCH_SIZE];
    double total[BATCH_SIZE], min_total[BATCH_SIZE];
    bool is_bounding;
} Batch;

// Neighbouring lanes that share one search for landmarks.
typedef struct {
    Batch *batch;
    const LandmarkTerm *term;
    size_t first, end;
    Point centre;
    double spread; // from the centre to the farthest endpoint in the lanes' boxes
    double radius; // within which a landmark may still improve some lane
} Group;

__attribute__((always_inline)) static inline void match_lanes(const Group *group, size_t end,
                                                              Candidate candidate) {
    const Point landmark = candidate.at;
    Batch *restrict batch = group->batch;
    const LandmarkTerm term = *group->term;

    if (!term.is_polar) {
        const double precision = 1 / square(term.sigma);
        for (size_t i = group->first; i < end; i++) {
            const double squared =
                square(landmark.x - batch->end_x[i]) + square(landmark.y - batch->end_y[i]);
            batch->mahalanobis_squared[i] =
                min_double(batch->mahalanobis_squared[i], squared * precision);
        }
    } else if (batch->is_bounding) {
        for (size_t i = group->first; i < end; i++) {
            const MatchError result =
                compute_polar_error(&term, candidate.log_relative_density,
                                    (Point){landmark.x - batch->x[i], landmark.y - batch->y[i]},
                                    (Point){batch->direction_x[i], batch->direction_y[i]},
                                    batch->translation[i], batch->rotation[i]);
            batch->mahalanobis_squared[i] =
                min_double(batch->mahalanobis_squared[i], result.mahalanobis_squared);
            batch->min_mahalanobis_squared[i] =
                min_double(batch->min_mahalanobis_squared[i], result.min_mahalanobis_squared);
        }
    } else {
        for (size_t i = group->first; i < end; i++) {
            const MatchError result =
                compute_polar_error(&term, candidate.log_relative_density,
                                    (Point){landmark.x - batch->x[i], landmark.y - batch->y[i]},
                                    (Point){batch->direction_x[i], batch->direction_y[i]}, 0, 0);
            batch->mahalanobis_squared[i] =
                min_double(batch->mahalanobis_squared[i], result.mahalanobis_squared);
        }
    }
}

static void match_candidate(const Group *group, Candidate candidate) {
    // With their count known, a whole group's lanes need no loop.
    if (group->end == group->first + GROUP_SIZE)
        match_lanes(group, group->first + GROUP_SIZE, candidate);
    else
        match_lanes(group, group->end, candidate);
}

static double visit_candidates(void *user_data, Candidates result) {
    Group *group = user_data;
    // Filtering first, without branches, avoids a misprediction per landmark.
    uint64_t near = 0;
    for (size_t k = 0; k < result.count; k++) {
        const Point at = result.items[k].at;
        const double squared = square(at.x - group->centre.x) + square(at.y - group->centre.y);
        near |= (uint64_t)(squared <= square(group->radius)) << k;
    }
    if (!near)
        return group->radius;
    for (; near; near &= near - 1)
        match_candidate(group, result.items[__builtin_ctzll(near)]);
    double max_error = 0;
    for (size_t i = group->first; i < group->end; i++)
        max_error = max_double(max_error, group->batch->mahalanobis_squared[i]);
    if (max_error < group->term->cap || !group->term->is_polar)
        group->radius = min_double(group->radius,
                                   group->spread + landmark_term_get_gate(group->term, max_error));
    return group->radius;
}

// Returns how far the term's endpoint can move within a lane's box.
static inline double get_slack(const Batch *batch, const LandmarkTerm *term, size_t lane) {
    return batch->translation[lane] + batch->rotation[lane] * term->range;
}

// Returns false, and does nothing, if the lanes' endpoints are too far apart to share a search.
static bool search_together(const LandmarkTerms *terms, Group group) {
    const Batch *batch = group.batch;
    Bounds ends = bounds_empty();
    double slack = 0;
    for (size_t i = group.first; i < group.end; i++) {
        bounds_include(&ends, (Point){batch->end_x[i], batch->end_y[i]});
        slack = max_double(
            slack, batch->min_mahalanobis_squared[i] > 0 ? get_slack(batch, group.term, i) : 0);
    }
    const double half_diagonal =
        sqrt(square(interval_length(ends.x)) + square(interval_length(ends.y))) / 2;
    // A point's bound follows from the landmark nearest to its end, whatever the size of the box.
    const double extra_radius = group.term->is_polar ? slack : 0;
    if (half_diagonal > terms->spacing + extra_radius)
        return false;
    group.centre = (Point){interval_middle(ends.x), interval_middle(ends.y)};
    group.spread = half_diagonal + extra_radius;
    group.radius = half_diagonal + slack + group.term->gate;
    landmark_index_search(terms->index, group.centre, group.radius, visit_candidates, &group);
    return true;
}

static void match_all(const LandmarkTerms *terms, const LandmarkTerm *term, Batch *batch,
                      size_t count) {
    const Group all = {.batch = batch, .term = term, .end = count};
    if (!term->is_anonymous || term->candidates.count <= MAX_LINEAR_SCAN_LANDMARKS) {
        for (size_t k = 0; k < term->candidates.count; k++)
            match_candidate(&all, term->candidates.items[k]);
        return;
    }

    for (size_t first = 0; first < count; first += GROUP_SIZE) {
        const Group group = {.batch = batch,
                             .term = term,
                             .first = first,
                             .end = min_size(first + GROUP_SIZE, count)};
        if (!search_together(terms, group))
            for (size_t i = first; i < group.end; i++)
                search_together(terms,
                                (Group){.batch = batch, .term = term, .first = i, .end = i + 1});
    }
}

static void add_term(const LandmarkTerms *terms, const LandmarkTerm term, Batch *batch,
                     size_t count) {
    // In a box this large some landmark will fit, and trying them all would take long.
    const double max_slack = term.is_polar && term.is_anonymous ? 4 * terms->spacing : INFINITY;
    for (size_t i = 0; i < count; i++) {
        const Point map_direction =
            rotate_point(term.direction, (Point){batch->cosine[i], batch->sine[i]});
        batch->direction_x[i] = map_direction.x;
        batch->direction_y[i] = map_direction.y;
        batch->end_x[i] = batch->x[i] + term.range * map_direction.x;
        batch->end_y[i] = batch->y[i] + term.range * map_direction.y;
        batch->min_mahalanobis_squared[i] = get_slack(batch, &term, i) > max_slack ? 0 : term.cap;
        // A point's bound needs its distance even where that is past the cap.
        batch->mahalanobis_squared[i] = term.is_polar ? term.cap : INFINITY;
    }
    match_all(terms, &term, batch, count);
    for (size_t i = 0; i < count; i++)
        batch->total[i] += min_double(batch->mahalanobis_squared[i], term.cap);
    if (!batch->is_bounding)
        return;
    const double inverse = 1 / term.sigma;
    for (size_t i = 0; !term.is_polar && i < count; i++) {
        const double slack = get_slack(batch, &term, i) * inverse;
        batch->min_mahalanobis_squared[i] = min_double(
            square(max_double(sqrt(batch->mahalanobis_squared[i]) - slack, 0)), term.cap);
    }
    for (size_t i = 0; i < count; i++)
        batch->min_total[i] += batch->min_mahalanobis_squared[i];
}

static inline void set_lane(Batch *batch, size_t lane, Pose pose, Pose half) {
    const Point direction = compute_direction(pose.theta);
    batch->x[lane] = pose.x;
    batch->y[lane] = pose.y;
    batch->cosine[lane] = direction.x;
    batch->sine[lane] = direction.y;
    batch->translation[lane] = sqrt(square(half.x) + square(half.y));
    batch->rotation[lane] = half.theta;
    batch->total[lane] = batch->min_total[lane] = 0;
}

void KERNEL(landmark_terms_evaluate)(const LandmarkTerms *terms, const Pose *poses, size_t count,
                                     double *log_likelihoods) {
    Batch batch;
    batch.is_bounding = false;
    for (size_t i = 0; i < count; i++)
        set_lane(&batch, i, poses[i], (Pose){0, 0, 0});
    for (size_t m = 0; m < terms->count; m++)
        add_term(terms, terms->items[m], &batch, count);
    for (size_t i = 0; i < count; i++)
        log_likelihoods[i] = terms->log_peak - batch.total[i] / 2;
}

void KERNEL(landmark_terms_bound)(const LandmarkTerms *terms, Box *boxes, size_t count) {
    Batch batch;
    batch.is_bounding = true;
    for (size_t i = 0; i < count; i++)
        set_lane(&batch, i, boxes[i].centre, boxes[i].half);
    for (size_t m = 0; m < terms->count; m++)
        add_term(terms, terms->items[m], &batch, count);
    for (size_t i = 0; i < count; i++) {
        boxes[i].log_density = terms->log_peak - batch.total[i] / 2;
        boxes[i].log_upper_bound = terms->log_peak - batch.min_total[i] / 2;
    }
}
