// The binary record of a stored belief. Its map id and version are separate columns of the store.
#pragma once

#include "api/base/bytes.h"
#include "api/base/problem.h"
#include "api/beliefs/stored_belief.h"

void encode_belief_record(const StoredBelief *stored, Buffer *out);

// Raises a 500 if `record` is damaged or has a newer format. Free `stored` even on failure.
bool decode_belief_record(StoredBelief *stored, Bytes record, Problem *problem);

// The record without its particles, which a snapshot lists in JSON.
void encode_belief_header(const StoredBelief *stored, const relocd_belief_state *state,
                          Buffer *out);

typedef enum { HEADER_OK, HEADER_NEWER, HEADER_DAMAGED } HeaderStatus;
HeaderStatus decode_belief_header(StoredBelief *stored, relocd_belief_state *state, Bytes *bytes);
