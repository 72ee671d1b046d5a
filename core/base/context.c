#include "core/base/context.h"

#include <stdatomic.h>
#include <stdckdint.h>
#include <stdlib.h>

struct relocd_quota {
    size_t max_bytes;
    atomic_size_t used_bytes;
};

// Directly precedes the items of each block.
typedef struct {
    alignas(max_align_t) relocd_quota *quota;
    void *base; // from the heap
    size_t byte_count;
} BlockHeader;

relocd_context relocd_get_default_context(void) {
    return (Context){.isa = relocd_get_best_isa()};
}

relocd_status relocd_quota_create(size_t max_bytes, relocd_quota **quota) {
    *quota = malloc(sizeof **quota);
    if (!*quota)
        return RELOCD_OUT_OF_MEMORY;
    (*quota)->max_bytes = max_bytes;
    atomic_init(&(*quota)->used_bytes, 0);
    return RELOCD_OK;
}

void relocd_quota_destroy(relocd_quota *quota) {
    free(quota);
}

size_t relocd_quota_get_used_bytes(const relocd_quota *quota) {
    return quota->used_bytes;
}

static bool acquire_bytes(relocd_quota *quota, size_t byte_count) {
    if (!quota)
        return true;
    size_t used_bytes = quota->used_bytes;
    while (byte_count <= quota->max_bytes - used_bytes)
        if (atomic_compare_exchange_weak(&quota->used_bytes, &used_bytes, used_bytes + byte_count))
            return true;
    return false;
}

static void release_bytes(relocd_quota *quota, size_t byte_count) {
    if (quota)
        quota->used_bytes -= byte_count;
}

// Computes the size of a block and charges it to `quota`. Returns false on failure.
static bool acquire_block(relocd_quota *quota, size_t count, size_t item_size, size_t padding,
                          size_t *byte_count) {
    return !ckd_mul(byte_count, count, item_size) &&
           !ckd_add(byte_count, *byte_count, sizeof(BlockHeader) + padding) &&
           acquire_bytes(quota, *byte_count);
}

// Writes the header, and returns the items. Undoes the charge if `header.base` is nullptr.
static void *initialize_block(BlockHeader header, size_t alignment) {
    if (!header.base) {
        release_bytes(header.quota, header.byte_count);
        return nullptr;
    }
    char *items = (char *)header.base + sizeof header;
    items += -(uintptr_t)items & (alignment - 1);
    ((BlockHeader *)items)[-1] = header;
    return items;
}

void *context_allocate(const Context *context, size_t count, size_t item_size) {
    return context_reallocate(context, nullptr, count, item_size);
}

void *context_allocate_zeroed(const Context *context, size_t count, size_t item_size) {
    size_t byte_count = 0;
    if (!acquire_block(context->quota, count, item_size, 0, &byte_count))
        return nullptr;
    return initialize_block((BlockHeader){context->quota, calloc(1, byte_count), byte_count}, 1);
}

void *context_allocate_aligned(const Context *context, size_t count, size_t item_size,
                               size_t alignment) {
    size_t byte_count = 0;
    if (!acquire_block(context->quota, count, item_size, alignment, &byte_count))
        return nullptr;
    return initialize_block((BlockHeader){context->quota, malloc(byte_count), byte_count},
                            alignment);
}

void *context_reallocate(const Context *context, void *items, size_t count, size_t item_size) {
    const BlockHeader previous = items ? ((BlockHeader *)items)[-1] : (BlockHeader){};
    // Both blocks are charged meanwhile, as realloc may copy.
    size_t byte_count = 0;
    if (!acquire_block(context->quota, count, item_size, 0, &byte_count))
        return nullptr;
    void *base = realloc(previous.base, byte_count);
    if (base)
        release_bytes(previous.quota, previous.byte_count);
    return initialize_block((BlockHeader){context->quota, base, byte_count}, 1);
}

void memory_free(void *items) {
    if (!items)
        return;
    const BlockHeader header = ((BlockHeader *)items)[-1];
    release_bytes(header.quota, header.byte_count);
    free(header.base);
}
