// Growable arrays.
#pragma once

#include "core/base/context.h"

#include <stdckdint.h>

// Returns `items`, reallocated if necessary, with a capacity of at least `min_capacity` > 0. If
// that fails it returns nullptr, and `items` is still valid.
[[nodiscard]] static inline void *array_reserve(const Context *context, void *items,
                                                size_t *capacity, size_t min_capacity,
                                                size_t item_size) {
    if (min_capacity <= *capacity)
        return items;
    size_t new_capacity = 0;
    if (ckd_mul(&new_capacity, min_capacity, 2))
        return nullptr;
    void *new_items = context_reallocate(context, items, new_capacity, item_size);
    if (new_items)
        *capacity = new_capacity;
    return new_items;
}
