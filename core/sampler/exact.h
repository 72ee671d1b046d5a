// Independent draws from densities, by rejection under their envelopes.
#pragma once

#include "core/base/random.h"
#include "core/search/envelope.h"

// Proposes from the sum of one or more envelopes, which must not change meanwhile.
typedef struct Proposer Proposer;

// RELOCD_IMPOSSIBLE if the envelopes have no mass.
Status proposer_create(const Context *context, const Envelope *envelopes, size_t count,
                       Proposer **proposer);
void proposer_destroy(Proposer *proposer);

// The log of the mass under the envelopes. Times the mean acceptance, it is the densities' mass.
double proposer_log_mass(const Proposer *proposer);

typedef struct {
    Pose pose;
    size_t envelope;
    const Box *box;     // nullptr for a draw from below the threshold
    double log_density; // only roughly, without a box
    double acceptance;  // in [0, 1]; it serves as an importance weight too
} Proposal;

// Makes `count` <= BATCH_SIZE independent proposals.
void proposer_draw(const Proposer *proposer, Random *random, Proposal *proposals, size_t count);

typedef struct {
    Pose *poses;       // the caller's, with capacity `requested_count`
    size_t *envelopes; // likewise, or nullptr: where each pose came from
    size_t requested_count, count;
    size_t proposals;
} Draws;

// Fills `draws`, unless the context is cancelled first.
void exact_draw(const Proposer *proposer, Random *random, const Context *context, Draws *draws);
