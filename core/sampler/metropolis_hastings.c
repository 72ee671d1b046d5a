// Metropolis-Hastings: half of the moves are local steps. The others jump, to a draw from a mixture
// of the modes' Gaussians, and are corrected for how much likelier the way there is than back.
#include "core/base/log_space.h"
#include "core/sampler/chain_method.h"
#include "core/sampler/proposal.h"

// The fraction of jumps that are uniform, which keeps the chain irreducible.
constexpr double UNIFORM_PROPOSAL_FRACTION = 0.02;

typedef struct {
    Chains base;
    RandomWalk walk;
    ParametricProposal components[MAX_MODES + 1]; // the last in use is uniform
    double weights[MAX_MODES + 1], log_weights[MAX_MODES + 1];
} Hastings;

static Status initialize(Chains *chains) {
    Hastings *hastings = (Hastings *)chains;
    const Modes *modes = &chains->modes;
    for (size_t m = 0; m <= modes->count; m++) {
        const bool uniform = m == modes->count;
        hastings->components[m] =
            make_proposal(chains->density, uniform ? nullptr : &modes->items[m]);
        hastings->weights[m] = (1 - UNIFORM_PROPOSAL_FRACTION) * modes->weights[m] +
                               (uniform ? UNIFORM_PROPOSAL_FRACTION : 0);
        hastings->log_weights[m] = log(hastings->weights[m]);
    }
    return RELOCD_OK;
}

static double log_mixture(const Hastings *hastings, Pose pose) {
    LogSum sum = log_sum_zero();
    for (size_t m = 0; m <= hastings->base.modes.count; m++)
        log_sum_add(&sum,
                    hastings->log_weights[m] + proposal_evaluate(&hastings->components[m], pose));
    return log_sum_total(sum);
}

static void jump(Hastings *hastings, ChainStates *states) {
    Random *random = &hastings->base.job->random;
    Pose proposals[BATCH_SIZE];
    double odds[BATCH_SIZE];
    for (size_t i = 0; i < states->count; i++) {
        size_t m = 0;
        for (double remaining = random_unit(random);
             m < hastings->base.modes.count && remaining > hastings->weights[m]; m++)
            remaining -= hastings->weights[m];
        const bool valid =
            proposal_draw(&hastings->components[m], random, &proposals[i]) < INFINITY;
        odds[i] =
            valid
                ? exp(log_mixture(hastings, states->poses[i]) - log_mixture(hastings, proposals[i]))
                : 0;
    }
    accept_or_reject(&hastings->base, states, proposals, odds);
}

static void step(Chains *chains, ChainStates *states) {
    Hastings *hastings = (Hastings *)chains;
    if (random_bits(&chains->job->random) & 1U)
        jump(hastings, states);
    else
        random_walk_step(&hastings->walk, chains, states);
}

const ChainMethod METROPOLIS_HASTINGS = {.size = sizeof(Hastings),
                                         .step_cost = 1,
                                         .burn_in = 32,
                                         .default_step_count = 200,
                                         .default_length = 16,
                                         .initialize = initialize,
                                         .step = step};
