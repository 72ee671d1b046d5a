// From components or particles to hypotheses, a status and alerts.
#pragma once

#include "core/filter/belief.h"
#include "core/model/likelihood.h"

// Writes the summary of `belief`. `likelihood` is optional, and gives the inlier fractions.
// `expected_pose`, also optional, is where the best pose of a belief without components has moved
// to.
Status summarize_belief(const Context *context, Belief *belief, const Likelihood *likelihood,
                        const Pose *expected_pose);

// Returns the probability that a Gaussian with a zero mean lies within `tolerance` of zero.
double compute_probability_within(const Covariance *covariance, Tolerance tolerance);
