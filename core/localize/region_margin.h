// A region may just miss the robot, and contain a pose that fits the perception fairly well.
#pragma once

#include "core/model/posterior.h"

// Writes the log mass of the alternative that the robot is just outside the region of `posterior`,
// in the units of its density. Mass far below `log_inside_mass` may be omitted. Clears `complete`
// if the context is cancelled.
Status estimate_mass_outside_region(const Context *context, const Posterior *posterior,
                                    double log_inside_mass, double *log_outside_mass,
                                    bool *complete);
