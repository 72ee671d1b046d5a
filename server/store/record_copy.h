// A deep copy of a record in one allocation.
#pragma once

#include "api/base/store.h"

// Returns a copy allocated with malloc, or nullptr. If `record->data` is nullptr, the caller fills
// the `size` bytes at record_copy_get_data.
Record *record_copy(const Record *record);

static inline char *record_copy_get_data(Record *copy) {
    return (char *)(copy + 1);
}

size_t record_copy_get_size(const Record *record);
