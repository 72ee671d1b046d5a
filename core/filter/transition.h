// What the general updates ask of their caller. They work on batches, so that it can use kernels.
#pragma once

#include "core/base/pose.h"
#include "core/base/random.h"

#include <stddef.h>

// Where a batch of particles comes from. It is handed from the proposal to the weight, which may
// therefore depend on both states.
typedef struct {
    const Pose *previous;
    size_t count;
    const void *action; // the caller's, passed through
} Transition;

// Writes a next pose for each previous one.
typedef void (*Propose)(void *user_data, const Transition *transition, Random *random, Pose *next);
