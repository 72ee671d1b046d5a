// One term of a log-likelihood: a group of measurements bound to a map. docs/architecture.md shows
// how to add one.
//
// A factor's log-likelihood is its `evaluate` part minus an optional penalty. The penalty is >= 0
// and expensive, as with ray casting, so callers omit it for poses that they have already rejected.
#pragma once

#include "core/base/box.h"
#include "core/map/map.h"
#include "core/model/perception.h"

// In square metres times radians: the poses covered by one mode of a scan, and by a building.
constexpr double MODE_VOLUME = 2e-4;
constexpr double BUILDING_VOLUME = 3000;

constexpr size_t DEFAULT_ENDPOINT_COUNT = 64;

// The Gauss-Newton approximation of a negative log-likelihood at a pose. After a step s, it is
// cost + gradient' s + s' information s / 2.
typedef struct {
    double cost;
    double gradient[3];
    Covariance information;
} NormalEquations;

// Adds the derivatives of weight * residual^2 / 2. `jacobian` is that of `residual`.
static inline void normal_equations_add(NormalEquations *sum, double weight, double residual,
                                        Pose jacobian) {
    const double derivatives[3] = {jacobian.x, jacobian.y, jacobian.theta};
    for (int row = 0; row < 3; row++) {
        sum->gradient[row] += weight * residual * derivatives[row];
        for (int column = 0; column < 3; column++)
            sum->information.at[row][column] += weight * derivatives[row] * derivatives[column];
    }
}

typedef struct {
    double log_peak;        // an upper bound on the log-likelihood
    double log_off_map;     // the log-likelihood at a pose that is not on the map
    double log_poor_fit;    // a match at or below this is no evidence for any region; or -INFINITY
    double rotation_radius; // metres that a typical measurement moves per radian of heading
    double max_range;       // metres from the robot to its farthest landmark; 0 on a grid
} LikelihoodTraits;

typedef struct {
    size_t index; // among the factor's measurements, including those without a return
    MeasurementClass class;
} Classification;

// `state` is the factor's own. A batch has at most BATCH_SIZE items.
typedef struct {
    // Writes the log-likelihood of a batch of poses, without the penalty.
    void (*evaluate)(const void *state, const Pose *poses, size_t count, double *log_likelihoods);
    // Sets `log_density` and `log_upper_bound` of a batch of boxes, without the penalty.
    void (*bound)(const void *state, Box *boxes, size_t count);
    // Adds the residuals of up to `max_count` measurements, weighted to represent all of them.
    void (*linearize)(const void *state, Pose pose, size_t max_count, NormalEquations *sum);
    // Classifies a batch of measurements. Each of `indices` is below the factor's `valid_count`.
    void (*classify)(const void *state, Pose pose, const size_t *indices, size_t count,
                     Classification *classifications);
    // Also called after a failed creation, unless `state` is nullptr.
    void (*destroy)(void *state);

    // The rest are optional.

    // Returns the penalty at the centre of `box`, and sets `is_uniform` if it is the same in all of
    // the box.
    double (*compute_penalty)(void *state, const Box *box, bool *is_uniform);
    // Copies the cached penalties of a factor that was created from the same config.
    void (*merge_cache)(void *state, const void *other_state);
    // Scales the covariance of the posterior mode at `pose` to the residuals observed there.
    void (*calibrate_covariance)(const void *state, Pose pose, Covariance *covariance);
} FactorMethods;

typedef struct FieldTerms FieldTerms;
typedef struct Lattice Lattice;
typedef struct LandmarkTerms LandmarkTerms;

typedef struct {
    const FactorMethods *methods;
    void *state;
    LikelihoodTraits traits;
    size_t valid_count; // of its measurements; at least 1
    // Optional descriptions of `evaluate`, which let a search bound the factor faster.
    const FieldTerms *field_terms;
    const Lattice *lattice; // with `field_terms`
    const LandmarkTerms *landmark_terms;
} Factor;

// Settings that callers within the core may override. Zeroed members take their defaults.
typedef struct {
    double resolution;         // the noise scale suits cells of at least this size, in metres
    double near_wall_fraction; // off-map costs suit a map that is at least this cluttered
    size_t max_endpoint_count; // that one factor scores
} LikelihoodOptions;

// What it points to outlives the factor.
typedef struct {
    const Context *context;
    const Map *map;
    Perception perception; // only the factor's measurements, which are of one kind
    ModelConfig model;
    LikelihoodOptions options;
} FactorConfig;

// Fills a zeroed `factor`. RELOCD_IMPOSSIBLE if no measurement is valid.
typedef Status (*FactorConstructor)(const FactorConfig *config, Factor *factor);

static inline void factor_free(Factor *factor) {
    if (factor->state)
        factor->methods->destroy(factor->state);
    *factor = (Factor){};
}
