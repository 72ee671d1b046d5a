// The textbook proposals: uniform over a density's root, or a Gaussian.
#pragma once

#include "core/base/density.h"
#include "core/base/gaussian.h"

typedef struct {
    const Density *density;
    const Gaussian *gaussian; // nullptr for uniform
    double log_peak;
} ParametricProposal;

ParametricProposal make_proposal(const Density *density, const Gaussian *gaussian);

// Returns the log density of the draw. A Gaussian draw whose heading offset exceeds pi has
// INFINITY, so that it is never accepted. The others then have the density of an unwrapped
// Gaussian.
double proposal_draw(const ParametricProposal *proposal, Random *random, Pose *pose);

double proposal_evaluate(const ParametricProposal *proposal, Pose pose);

// Returns a lower bound on the log density in `box`.
double proposal_get_lower_bound(const ParametricProposal *proposal, const Box *box);
