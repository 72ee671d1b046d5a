// Contexts for the core's tests.
#pragma once

#include "core/base/context.h"

// The default context, valid until the end of the enclosing block.
#define TEST_CONTEXT (&(const Context){.isa = relocd_get_best_isa()})

static inline bool count_down_checks(void *remaining_checks) {
    return --*(int *)remaining_checks < 0;
}

// Returns a context that is cancelled after `*remaining_checks` checks. Unlike a deadline, it
// interrupts a computation at the same point on every run.
static inline Context make_cancelling_context(int *remaining_checks) {
    return (Context){.isa = relocd_get_best_isa(),
                     .is_cancelled = count_down_checks,
                     .user_data = remaining_checks};
}
