#include "api/maps/cache.h"

#include "api/base/limits.h"
#include "api/maps/source.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

typedef struct Entry {
    MapReference reference; // first, so that it can be cast to its Entry
    relocd_map *map;        // nullptr while it is being prepared
    char id[MAX_ID_LENGTH + 1];
    atomic_size_t references; // one per user, and one while `is_linked`
    bool is_linked;
    TAILQ_ENTRY(Entry) link;
} Entry;

struct MapCache {
    Store *store;
    size_t max_bytes;
    pthread_mutex_t lock;
    pthread_cond_t prepared;
    TAILQ_HEAD(Entries, Entry) entries; // most recently used first; one per id
    CacheStats stats;
};

MapCache *map_cache_create(Store *store, size_t max_bytes) {
    MapCache *cache = malloc(sizeof *cache);
    if (!cache)
        return nullptr;
    *cache = (MapCache){.store = store,
                        .max_bytes = max_bytes,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .prepared = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&cache->entries);
    return cache;
}

void map_cache_release(MapReference *reference) {
    Entry *entry = (Entry *)reference;
    if (atomic_fetch_sub(&entry->references, 1) > 1)
        return;
    relocd_map_destroy(entry->map);
    free(entry);
}

// The functions from here to set_entry_map require the lock.

static Entry *find_entry(MapCache *cache, const char *id) {
    Entry *entry = TAILQ_FIRST(&cache->entries);
    while (entry && strcmp(entry->id, id) != 0)
        entry = TAILQ_NEXT(entry, link);
    return entry;
}

static void remove_entry(MapCache *cache, Entry *entry) {
    if (!entry || !entry->is_linked)
        return;
    TAILQ_REMOVE(&cache->entries, entry, link);
    entry->is_linked = false;
    if (entry->map) {
        cache->stats.maps--;
        cache->stats.map_bytes -= relocd_map_get_info(entry->map).memory_bytes;
    }
    map_cache_release(&entry->reference);
}

// Inserts an empty entry that replaces any other for `id`. The caller gets a reference to it.
static Entry *insert_entry(MapCache *cache, const char *id, int64_t revision) {
    remove_entry(cache, find_entry(cache, id));
    Entry *entry = malloc(sizeof *entry);
    if (!entry)
        return nullptr;
    *entry = (Entry){.reference = {.id = entry->id, .revision = revision}, .is_linked = true};
    atomic_init(&entry->references, 2);
    (void)snprintf(entry->id, sizeof entry->id, "%s", id);
    TAILQ_INSERT_HEAD(&cache->entries, entry, link);
    return entry;
}

static void set_entry_map(MapCache *cache, Entry *entry, int64_t revision, relocd_map *map) {
    entry->reference.map = entry->map = map;
    entry->reference.revision = revision;
    if (!entry->is_linked)
        return;
    cache->stats.maps++;
    cache->stats.map_bytes += relocd_map_get_info(map).memory_bytes;
    Entry *oldest = TAILQ_LAST(&cache->entries, Entries);
    while (oldest && cache->stats.map_bytes > cache->max_bytes) {
        Entry *newer = TAILQ_PREV(oldest, Entries, link);
        if (oldest != entry && oldest->map)
            remove_entry(cache, oldest);
        oldest = newer;
    }
}

typedef struct {
    MapSource source;
    int64_t revision;
    Problem *problem;
} LoadState;

static bool decode_record(void *user_data, const Record *record) {
    LoadState *state = user_data;
    state->revision = record->version;
    const Bytes bytes = {.data = record->data, .size = record->size};
    return decode_map_record(&state->source, bytes, state->problem);
}

// Creates the map of an empty `entry` without holding the lock, and then wakes its waiters.
static MapReference *load_entry(MapCache *cache, Entry *entry, Problem *problem) {
    LoadState state = {.problem = problem};
    Store *store = cache->store;
    const StoreStatus status =
        store->methods->get(store, COLLECTION_MAPS, entry->id, decode_record, &state);
    const bool found = status != STORE_NOT_FOUND && problem_check_store(problem, status);
    relocd_map *map = found ? map_source_create_map(&state.source, "", problem) : nullptr;
    map_source_free(&state.source);

    pthread_mutex_lock(&cache->lock);
    if (map)
        set_entry_map(cache, entry, state.revision, map);
    else if (entry->is_linked)
        remove_entry(cache, find_entry(cache, entry->id));
    pthread_cond_broadcast(&cache->prepared);
    pthread_mutex_unlock(&cache->lock);
    if (map)
        return &entry->reference;
    map_cache_release(&entry->reference);
    return nullptr;
}

// Returns an entry of `revision` or later. If it is empty, the caller must load it.
static Entry *acquire_entry(MapCache *cache, const char *id, int64_t revision) {
    Entry *entry = find_entry(cache, id);
    for (; entry && !entry->map && entry->reference.revision >= revision;
         entry = find_entry(cache, id))
        pthread_cond_wait(&cache->prepared, &cache->lock);
    if (!entry || entry->reference.revision < revision) {
        cache->stats.map_misses++;
        return insert_entry(cache, id, revision);
    }
    cache->stats.map_hits++;
    atomic_fetch_add(&entry->references, 1);
    TAILQ_REMOVE(&cache->entries, entry, link);
    TAILQ_INSERT_HEAD(&cache->entries, entry, link);
    return entry;
}

MapReference *map_cache_acquire(MapCache *cache, const char *id, Problem *problem) {
    int64_t revision = 0;
    bool exists = false;
    Store *store = cache->store;
    if (!problem_check_store(
            problem, store->methods->version(store, COLLECTION_MAPS, id, &revision, &exists)))
        return nullptr;
    if (!exists) {
        map_cache_remove(cache, id);
        return nullptr;
    }
    pthread_mutex_lock(&cache->lock);
    Entry *entry = acquire_entry(cache, id, revision);
    pthread_mutex_unlock(&cache->lock);
    if (!entry) {
        problem_raise_out_of_memory(problem);
        return nullptr;
    }
    return entry->map ? &entry->reference : load_entry(cache, entry, problem);
}

void map_cache_insert(MapCache *cache, const char *id, int64_t revision, relocd_map *map) {
    pthread_mutex_lock(&cache->lock);
    const Entry *present = find_entry(cache, id);
    Entry *entry = present && present->reference.revision > revision
                       ? nullptr
                       : insert_entry(cache, id, revision);
    if (entry)
        set_entry_map(cache, entry, revision, map);
    pthread_mutex_unlock(&cache->lock);
    if (entry)
        map_cache_release(&entry->reference);
    else
        relocd_map_destroy(map);
}

void map_cache_remove(MapCache *cache, const char *id) {
    pthread_mutex_lock(&cache->lock);
    remove_entry(cache, find_entry(cache, id));
    pthread_mutex_unlock(&cache->lock);
}

CacheStats map_cache_get_stats(MapCache *cache) {
    pthread_mutex_lock(&cache->lock);
    const CacheStats stats = cache->stats;
    pthread_mutex_unlock(&cache->lock);
    return stats;
}

void map_cache_destroy(MapCache *cache) {
    for (Entry *entry = TAILQ_FIRST(&cache->entries), *next = nullptr; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        map_cache_release(&entry->reference);
    }
    pthread_cond_destroy(&cache->prepared);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}
