// What a Markov chain method implements. chains.c starts, runs, records and assesses the chains.
#pragma once

#include "core/sampler/modes.h"
#include "core/sampler/sampling.h"

// The first member of each method's state.
typedef struct {
    Sampling *job;
    const Density *density;
    Modes modes;
    bool adapting; // during burn-in
    double proposed, accepted;
    double evaluations; // of the density so far, or work that took as long
} Chains;

// At most BATCH_SIZE chains, which step together.
typedef struct {
    Pose poses[BATCH_SIZE];
    double log_densities[BATCH_SIZE];
    size_t count;
} ChainStates;

// A method's state is allocated zeroed at `size`, has its Chains filled in, and is then set up.
typedef struct {
    size_t size;
    double step_cost;          // in evaluations, at least
    size_t burn_in;            // steps that it needs even from exact draws
    size_t default_step_count; // to mix on an easy target; the initial thinning follows from it
    size_t default_length; // minimum samples per chain. More chains estimate mode weights better
    Status (*initialize)(Chains *chains); // may be nullptr
    void (*step)(Chains *chains, ChainStates *states);
    void (*release)(Chains *chains); // may be nullptr; also called if setting up failed
} ChainMethod;

extern const ChainMethod METROPOLIS, METROPOLIS_HASTINGS, METROPOLIS_WITHIN_GIBBS, GIBBS_REJECTION,
    GIBBS_GRID;

// The Metropolis-Hastings test: moves each chain to its proposal, or leaves it. Each of `odds` is
// q(reverse) / q(forward), or it is nullptr for a symmetric proposal. Returns the number of moves.
size_t accept_or_reject(Chains *chains, ChainStates *states, const Pose *proposals,
                        const double *odds);

// A symmetric random walk. Zeroed, it takes the steps that suit a Gaussian mode.
typedef struct {
    double log_scale;
    double move_count; // moves that it has adapted to
} RandomWalk;

void random_walk_step(RandomWalk *walk, Chains *chains, ChainStates *states);
