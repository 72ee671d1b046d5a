// The squared Mahalanobis distance from each measurement to its best landmark, at many poses at
// once.
#pragma once

#include "core/base/box.h"
#include "core/base/isa.h"
#include "core/base/vector_math.h"
#include "core/map/landmark_index.h"

constexpr int MAX_LINEAR_SCAN_LANDMARKS = 8; // up to this many are faster to try than to search

typedef struct {
    Point direction; // in the robot's frame
    double range;
    // A point has one isotropic sigma. An observation has one for range and one for bearing, whose
    // error is the chord on the unit circle (a von Mises distribution).
    bool is_polar;
    double sigma, sigma_bearing;
    // A range may be off by several sigmas, as when a camera sees half a marker. Its squared error
    // is the minimum of the Gaussian one and `tail_onset` plus `tail_slope` times that.
    double tail_onset, tail_slope;
    // Among dense landmarks, a match is likely by chance. This factor times a landmark's log
    // relative density adds to the squared error.
    double density_weight;
    double log_peak;       // the log density at zero error
    double cap;            // the squared error at which an outlier is as likely
    double gate;           // landmark_term_get_gate at the cap
    Candidates candidates; // the landmarks that it may match
    bool is_anonymous;     // all landmarks are candidates
} LandmarkTerm;

typedef struct LandmarkTerms {
    const LandmarkIndex *index;
    LandmarkTerm *items;
    size_t count;
    double spacing; // between neighbouring landmarks, roughly
    double log_peak;
} LandmarkTerms;

// Both take at most BATCH_SIZE poses or boxes.
KERNEL_DECLARE(void, landmark_terms_evaluate,
               (const LandmarkTerms *terms, const Pose *poses, size_t count,
                double *log_likelihoods));
KERNEL_DECLARE(void, landmark_terms_bound, (const LandmarkTerms *terms, Box *boxes, size_t count));

typedef struct {
    double mahalanobis_squared, min_mahalanobis_squared;
} MatchError;

static inline double compute_range_error(const LandmarkTerm *term, double error) {
    const double gaussian = square(error) * (1 / square(term->sigma));
    return min_double(gaussian, term->tail_onset + term->tail_slope * gaussian);
}

// `offset` leads from the robot to the landmark, and `map_direction` is that of the observation.
// The minimum holds for all poses within `translation` metres and `rotation` radians.
static inline MatchError compute_polar_error(const LandmarkTerm *term, double log_relative_density,
                                             Point offset, Point map_direction, double translation,
                                             double rotation) {
    const double range = sqrt(square(offset.x) + square(offset.y) + 1e-24);
    const double inverse = 1 / range;
    const double squared_chord =
        2 - 2 * (offset.x * map_direction.x + offset.y * map_direction.y) * inverse;
    // No longer than the chord, and nearly as long, without a square root.
    const double sine = fabs(offset.x * map_direction.y - offset.y * map_direction.x) * inverse;
    const double chord = max_double(sine * (1 + squared_chord / 8), squared_chord / 2);
    // A bound on the change of direction to the landmark, by the Dunkl-Williams inequality.
    const double max_direction_change =
        2 * translation / (range + max_double(range - translation, 0));
    const double error = fabs(range - term->range);

    const double bearing_precision = 1 / square(term->sigma_bearing);
    const double density_cost = term->density_weight * log_relative_density;
    return (MatchError){
        density_cost + compute_range_error(term, error) + squared_chord * bearing_precision,
        density_cost + compute_range_error(term, max_double(error - translation, 0)) +
            square(max_double(chord - (max_direction_change + rotation), 0)) * bearing_precision};
}

// Likewise for a point, whose error is its distance from the landmark.
static inline MatchError compute_point_error(const LandmarkTerm *term, Point offset,
                                             Point map_direction, double translation,
                                             double rotation) {
    const double squared = square(offset.x - term->range * map_direction.x) +
                           square(offset.y - term->range * map_direction.y);
    const double min_distance = max_double(sqrt(squared) - translation - rotation * term->range, 0);
    const double precision = 1 / square(term->sigma);
    return (MatchError){squared * precision, square(min_distance) * precision};
}

// Returns the distance from the measured position beyond which no landmark has a squared error
// below `mahalanobis_squared`.
static inline double landmark_term_get_gate(const LandmarkTerm *term, double mahalanobis_squared) {
    if (!term->is_polar || isinf(mahalanobis_squared))
        return sqrt(mahalanobis_squared) * term->sigma;
    const double along = max_double(mahalanobis_squared,
                                    (mahalanobis_squared - term->tail_onset) / term->tail_slope) *
                         square(term->sigma);
    return sqrt(along + mahalanobis_squared * (term->range + sqrt(along)) * term->range *
                            square(term->sigma_bearing));
}
