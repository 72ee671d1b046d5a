#include "core/search/associations.h"

typedef struct {
    double x[CHILD_POSITION_COUNT], y[CHILD_POSITION_COUNT];
    double translation, rotation;
} Children;

__attribute__((always_inline)) static inline void match_all(const LandmarkTerms *terms,
                                                            const Associations *associations,
                                                            const Children *children,
                                                            bool is_polar) {

    for (size_t k = 0; k < associations->count; k++) {
        const Association association = associations->items[k];
        const Candidate landmark = *association.landmark;
        TermScratch *restrict scratch = &associations->scratch[association.term];
        double *restrict minima = associations->min_mahalanobis_squared[k].of;
        const Point map_directions[2] = {scratch->map_direction[0], scratch->map_direction[1]};
        const LandmarkTerm term = terms->items[association.term];
#pragma GCC unroll 1
        for (size_t i = 0; i < CHILD_POSITION_COUNT; i++) {
            const Point offset = {landmark.at.x - children->x[i], landmark.at.y - children->y[i]};
            // The compiler works out the range and direction once for both headings.
#pragma GCC unroll 2
            for (size_t heading = 0; heading < 2; heading++) {
                const size_t lane = i + heading * CHILD_POSITION_COUNT;
                const Point map_direction = map_directions[heading];
                const MatchError error =
                    is_polar ? compute_polar_error(&term, landmark.log_relative_density, offset,
                                                   map_direction, children->translation,
                                                   children->rotation)
                             : compute_point_error(&term, offset, map_direction,
                                                   children->translation, children->rotation);
                scratch->mahalanobis_squared.of[lane] =
                    min_double(scratch->mahalanobis_squared.of[lane], error.mahalanobis_squared);
                scratch->min_mahalanobis_squared.of[lane] = min_double(
                    scratch->min_mahalanobis_squared.of[lane], error.min_mahalanobis_squared);
                minima[lane] = error.min_mahalanobis_squared;
            }
        }
    }
}

void KERNEL(associations_bound)(const LandmarkTerms *terms, const Associations *associations,
                                Box *children) {
    const Pose half = children->half;
    Children lanes = {.translation = sqrt(square(half.x) + square(half.y)), .rotation = half.theta};
    for (size_t i = 0; i < CHILD_POSITION_COUNT; i++) {
        lanes.x[i] = children[i].centre.x;
        lanes.y[i] = children[i].centre.y;
    }
    const Point headings[2] = {compute_direction(children[0].centre.theta),
                               compute_direction(children[CHILD_POSITION_COUNT].centre.theta)};
    for (size_t m = 0; m < terms->count; m++) {
        ChildValues outlier;
        for (size_t i = 0; i < BOX_CHILDREN; i++)
            outlier.of[i] = terms->items[m].cap;
        const Point direction = terms->items[m].direction;
        associations->scratch[m] = (TermScratch){
            outlier,
            outlier,
            {rotate_point(direction, headings[0]), rotate_point(direction, headings[1])}};
    }
    if (terms->items[0].is_polar)
        match_all(terms, associations, &lanes, true);
    else
        match_all(terms, associations, &lanes, false);
    ChildValues total = {};
    ChildValues min_total = {};
    for (size_t m = 0; m < terms->count; m++) {
#pragma GCC unroll 1
        for (size_t i = 0; i < BOX_CHILDREN; i++) {
            total.of[i] += associations->scratch[m].mahalanobis_squared.of[i];
            min_total.of[i] += associations->scratch[m].min_mahalanobis_squared.of[i];
        }
    }
    for (size_t i = 0; i < BOX_CHILDREN; i++) {
        children[i].log_density = terms->log_peak - total.of[i] / 2;
        children[i].log_upper_bound = terms->log_peak - min_total.of[i] / 2;
    }
}
