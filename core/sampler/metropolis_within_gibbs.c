// Metropolis within Gibbs: x, y and theta in turn, each proposed uniformly over its whole range.
#include "core/sampler/chain_method.h"
#include "core/sampler/coordinates.h"

static inline void update(Chains *chains, ChainStates *states, int coordinate) {
    const Density density = *chains->density;
    const double max_step = get_coordinate_limit(&density, coordinate);
    Random random = chains->job->random;
    Pose proposals[BATCH_SIZE];
    for (size_t i = 0; i < states->count; i++)
        proposals[i] = set_coordinate(&density, states->poses[i], coordinate,
                                      random_between(&random, -max_step, max_step));
    chains->job->random = random;
    accept_or_reject(chains, states, proposals, nullptr);
}

static void sweep(Chains *chains, ChainStates *states) {
    for (int coordinate = 0; coordinate < COORDINATES; coordinate++)
        update(chains, states, coordinate);
}

const ChainMethod METROPOLIS_WITHIN_GIBBS = {.size = sizeof(Chains),
                                             .step_cost = COORDINATES,
                                             .default_step_count = 1300,
                                             .default_length = 40,
                                             .step = sweep};
