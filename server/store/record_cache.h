// An in-memory index of every record's version, with copies of some records. Thread-safe, except
// that calls of record_cache_set_version must be serialized.
#pragma once

#include "api/base/store.h"

#include <pthread.h>

typedef struct RecordCacheEntry RecordCacheEntry;

typedef struct {
    pthread_mutex_t lock;
    void *trees[COLLECTION_COUNT];
    size_t counts[COLLECTION_COUNT];
    size_t cached_bytes;
} RecordCache;

void record_cache_init(RecordCache *cache);
void record_cache_free(RecordCache *cache);

// Finds or creates the entry, so that setting it after a commit cannot fail. Returns nullptr if out
// of memory.
RecordCacheEntry *record_cache_reserve_entry(RecordCache *cache, Collection collection,
                                             const char *id);
void record_cache_set_version(RecordCache *cache, RecordCacheEntry *entry, int64_t version,
                              bool exists);

void record_cache_get_version(RecordCache *cache, Collection collection, const char *id,
                              int64_t *version, bool *exists);
size_t record_cache_count(RecordCache *cache, Collection collection);

// Caches a copy of `record` until its version changes, if it is current and within the limits.
void record_cache_put_copy(RecordCache *cache, Collection collection, const Record *record);

// Returns a copy of the cached record, allocated with malloc, or nullptr.
Record *record_cache_get_copy(RecordCache *cache, Collection collection, const char *id);
