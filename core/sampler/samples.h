// The configuration and the result of a sampler.
#pragma once

#include "core/relocd.h"

typedef relocd_sampler_config SamplerConfig;
typedef relocd_chain_report ChainReport;
typedef relocd_samples Samples;
