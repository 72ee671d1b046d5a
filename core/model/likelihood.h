// The log-likelihood of one perception on one map, as a sum of factors. The search, the samplers
// and the filter all use it, so they share one model.
#pragma once

#include "core/model/factor.h"
#include "core/model/field_terms.h"
#include "core/model/landmark_terms.h"
#include "core/model/lattice.h"

// One thread at a time may use it.
typedef struct relocd_likelihood Likelihood;

// `map` and the arrays of `perception` must outlive the likelihood. `options` may be
// nullptr. RELOCD_IMPOSSIBLE if no measurement is valid, and RELOCD_NOT_APPLICABLE if the map
// lacks the layer that the model needs. Release it with relocd_likelihood_destroy.
Status likelihood_create(const Context *context, const Map *map, const Perception *perception,
                         const ModelConfig *model, const LikelihoodOptions *options,
                         Likelihood **likelihood);

// Writes upper bounds on the log-likelihoods, which omit the factors' penalties. Kernels are
// fastest on many poses, with neighbours adjacent.
void likelihood_evaluate_without_penalty(const Likelihood *likelihood, const Pose *poses,
                                         size_t count, double *log_likelihoods);

// Returns the penalty at `pose` in nats (>= 0). Updates the cache.
double likelihood_compute_penalty(Likelihood *likelihood, Pose pose);

// Like relocd_likelihood_evaluate, but a log-likelihood below its entry in `log_thresholds` may be
// replaced by any value between the two.
void likelihood_evaluate_above(Likelihood *likelihood, const Pose *poses, size_t count,
                               const double *log_thresholds, double *log_likelihoods);

// Sets `log_density` and `log_upper_bound` of each box. Where the bound is below `log_threshold`,
// `log_density` is only known to be below it too.
void likelihood_bound(Likelihood *likelihood, Box *boxes, size_t count, double log_threshold);

// Uses up to `max_count` measurements of each factor.
NormalEquations likelihood_linearize(const Likelihood *likelihood, Pose pose, size_t max_count);

// Scales the covariance of the posterior mode at `pose` to the residuals observed there.
void likelihood_calibrate_covariance(const Likelihood *likelihood, Pose pose,
                                     Covariance *covariance);

// Copies the cached penalties of a likelihood that was created from the same arguments.
void likelihood_merge_cache(Likelihood *likelihood, const Likelihood *other);

const LikelihoodTraits *likelihood_get_traits(const Likelihood *likelihood);

// Returns the off-map log-likelihood for a search over `volume` square metres times radians. The
// trait `log_off_map` assumes a building; a poor match is no better evidence in a smaller region.
double likelihood_get_log_off_map(const Likelihood *likelihood, double volume);

size_t likelihood_count_factors(const Likelihood *likelihood);

// Return those of the first factor that has any, or nullptr. The cost of the terms is a lower bound
// on `log_peak` minus the log-likelihood, and is all of it, but for the penalty, if the likelihood
// has one factor.
const FieldTerms *likelihood_get_field_terms(const Likelihood *likelihood);
const Lattice *likelihood_get_lattice(const Likelihood *likelihood);

// Returns nullptr unless the likelihood is one landmark factor.
const LandmarkTerms *likelihood_get_landmark_terms(const Likelihood *likelihood);
