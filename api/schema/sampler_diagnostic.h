// Sampler diagnostics as problems and warnings that recommend a method.
#pragma once

#include "api/request/context.h"
#include "core/relocd.h"

// Raises the problem for `samples->diagnostic`, if that is a reason for rejecting a job.
void reject_sampling(RequestContext *context, const relocd_sampler_config *config,
                     const relocd_samples *samples);

// Writes the member `warnings` into an open object.
void write_warnings(Buffer *out, const relocd_samples *samples);
