// Turns the confidence of each last known pose into its gain in the prior density.
//
// A stale pose is usually at a look-alike of the true one, so how rarely a random pose would fit is
// no evidence for it. Its confidence is defined against the look-alikes instead: if the perception
// fits at the prior as well as it does at the best pose elsewhere, that is the probability that the
// prior is right. This takes a search without priors.
#pragma once

#include "core/localize/map_search.h"

// Makes one component for each of the priors in `request->config`, and ignores the request's own
// components. The caller frees `*components`, also after a failure.
Status compute_prior_components(const Context *context, const MapSearchRequest *request,
                                PriorComponent **components);
