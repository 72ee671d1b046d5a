#include "server/store/record_cache.h"

#include "server/store/record_copy.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

// Sufficient for some thousands of beliefs. The others are read from the file.
constexpr size_t MAX_CACHE_BYTES = 32 << 20;
constexpr size_t MAX_RECORD_BYTES = 256 << 10;

struct RecordCacheEntry {
    const char *id;
    int64_t version;
    Record *cached; // of this version, or nullptr
    Collection collection;
    bool exists;
    char id_text[];
};

static int compare_ids(const void *left, const void *right) {
    return strcmp(((const RecordCacheEntry *)left)->id, ((const RecordCacheEntry *)right)->id);
}

void record_cache_init(RecordCache *cache) {
    *cache = (RecordCache){};
    pthread_mutex_init(&cache->lock, nullptr);
}

static void free_entry(void *entry) {
    free(((RecordCacheEntry *)entry)->cached);
    free(entry);
}

void record_cache_free(RecordCache *cache) {
    tdestroy(cache->trees[COLLECTION_MAPS], free_entry);
    tdestroy(cache->trees[COLLECTION_BELIEFS], free_entry);
    pthread_mutex_destroy(&cache->lock);
}

static RecordCacheEntry *find_entry(RecordCache *cache, Collection collection, const char *id) {
    RecordCacheEntry **node = (RecordCacheEntry **)tfind(&(RecordCacheEntry){.id = id},
                                                         &cache->trees[collection], compare_ids);
    return node ? *node : nullptr;
}

static RecordCacheEntry *insert_entry(RecordCache *cache, Collection collection, const char *id) {
    const size_t id_size = strlen(id) + 1;
    RecordCacheEntry *entry = calloc(1, sizeof *entry + id_size);
    if (!entry)
        return nullptr;
    entry->id = memcpy(entry->id_text, id, id_size);
    entry->collection = collection;
    if (tsearch(entry, &cache->trees[collection], compare_ids))
        return entry;
    free(entry);
    return nullptr;
}

RecordCacheEntry *record_cache_reserve_entry(RecordCache *cache, Collection collection,
                                             const char *id) {
    pthread_mutex_lock(&cache->lock);
    RecordCacheEntry *entry = find_entry(cache, collection, id);
    if (!entry)
        entry = insert_entry(cache, collection, id);
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

void record_cache_set_version(RecordCache *cache, RecordCacheEntry *entry, int64_t version,
                              bool exists) {
    pthread_mutex_lock(&cache->lock);
    cache->counts[entry->collection] += (size_t)exists - (size_t)entry->exists;
    entry->version = version;
    entry->exists = exists;
    Record *outdated = entry->cached;
    entry->cached = nullptr;
    cache->cached_bytes -= outdated ? record_copy_get_size(outdated) : 0;
    pthread_mutex_unlock(&cache->lock);
    free(outdated);
}

void record_cache_get_version(RecordCache *cache, Collection collection, const char *id,
                              int64_t *version, bool *exists) {
    pthread_mutex_lock(&cache->lock);
    const RecordCacheEntry *entry = find_entry(cache, collection, id);
    *version = entry ? entry->version : 0;
    *exists = entry && entry->exists;
    pthread_mutex_unlock(&cache->lock);
}

size_t record_cache_count(RecordCache *cache, Collection collection) {
    pthread_mutex_lock(&cache->lock);
    const size_t count = cache->counts[collection];
    pthread_mutex_unlock(&cache->lock);
    return count;
}

void record_cache_put_copy(RecordCache *cache, Collection collection, const Record *record) {
    const size_t size = record_copy_get_size(record);
    pthread_mutex_lock(&cache->lock);
    RecordCacheEntry *entry = find_entry(cache, collection, record->id);
    if (entry && entry->exists && entry->version == record->version && !entry->cached &&
        size <= MAX_RECORD_BYTES && cache->cached_bytes + size <= MAX_CACHE_BYTES) {
        entry->cached = record_copy(record);
        cache->cached_bytes += entry->cached ? size : 0;
    }
    pthread_mutex_unlock(&cache->lock);
}

Record *record_cache_get_copy(RecordCache *cache, Collection collection, const char *id) {
    pthread_mutex_lock(&cache->lock);
    const RecordCacheEntry *entry = find_entry(cache, collection, id);
    Record *copy = entry && entry->cached ? record_copy(entry->cached) : nullptr;
    pthread_mutex_unlock(&cache->lock);
    return copy;
}
