// Local optimization of a pose, to below the size of a cell.
#pragma once

#include "core/base/gaussian.h"
#include "core/model/likelihood.h"

// Returns the Gauss-Newton approximation of a cost in nats at `pose`.
typedef NormalEquations (*Linearizer)(const void *user_data, Pose pose);

// Runs Gauss-Newton from `start` to the nearest minimum of the cost plus that of `prior`. The prior
// holds the pose in directions that the cost does not constrain, as along a corridor. Returns the
// Laplace approximation there.
Gaussian minimize_cost(Linearizer linearize, const void *user_data, const Gaussian *prior,
                       Pose start);

// minimize_cost on a likelihood, with up to `measurement_count` measurements per factor.
Gaussian refine_pose(const Likelihood *likelihood, const Gaussian *prior, Pose start,
                     size_t measurement_count);
