#include "core/sampler/samples.h"

// The first chains get one more pose if the count does not divide evenly.
size_t relocd_samples_get_chain_length(const Samples *samples, size_t chain_index) {
    const size_t chain_count = samples->chains.chain_count;
    return samples->count / chain_count + (chain_index < samples->count % chain_count);
}
