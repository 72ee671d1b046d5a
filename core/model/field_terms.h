// A perception as lookups in a distance field.
//
// A term is expected on a wall (an endpoint) or clear of all walls (the centre of a free-space
// disc). At distance d from the nearest wall, its residual is sign * d + offset.
#pragma once

#include "core/base/box.h"
#include "core/map/distance_field.h"
#include "core/model/factor.h"
#include "core/model/robust_loss.h"
#include "core/model/scan_preprocessing.h"

// Lengths are in cells.
typedef struct {
    float x, y, range; // in the robot frame
    float sign, offset;
    RobustLoss loss;
} FieldTerm;

typedef struct FieldTerms {
    const DistanceField *distance_field;
    FieldTerm *items; // the discs, and then the endpoints in the order of their chain
    size_t count, disc_count;
    const Rays *rays;           // every return
    const Rays *scored_rays;    // one for each endpoint term
    double sigma, sigma_growth; // as in ScanModel
    // Below `map_error_cost`, each nat of the loss counts only 1 - `map_error_discount`.
    double map_error_cost, map_error_discount;
    RobustLoss mean_loss; // of the endpoints
    double mean_weight;   // of their quadratic costs
    double log_peak;      // from which the costs are subtracted
} FieldTerms;

// Returns the standard deviation of a hit, in metres.
static inline double field_terms_get_sigma(const FieldTerms *terms, const Ray *ray) {
    return sqrt(square(terms->sigma * (1 + terms->sigma_growth * ray_get_distance(ray))) +
                square(ray->extra_sigma));
}

// Returns the largest residual, in metres, of a measurement that counts as explained.
static inline double field_terms_get_inlier_distance(const FieldTerms *terms, const Ray *ray) {
    return 2 * field_terms_get_sigma(terms, ray);
}

// Converts the loss of the terms. The result never increases with `cost`, nor exceeds log_peak -
// `cost`.
static inline double field_terms_get_log_likelihood(const FieldTerms *terms, double cost) {
    return terms->log_peak - cost -
           terms->map_error_discount * max_double(terms->map_error_cost - cost, 0);
}

// Both take at most BATCH_SIZE poses or boxes.
KERNEL_DECLARE(void, field_terms_evaluate,
               (const FieldTerms *terms, const Pose *poses, size_t count, double *log_likelihoods));
KERNEL_DECLARE(void, field_terms_bound, (const FieldTerms *terms, Box *boxes, size_t count));

// Adds the residuals of the rays of `subset` at `pose`, under a smooth approximation of the loss.
KERNEL_DECLARE(void, field_terms_linearize,
               (const FieldTerms *terms, const RaySubset *subset, Pose pose, NormalEquations *sum));
