// The interface to durable, versioned records, which server/store implements. Every method is
// thread-safe.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { COLLECTION_MAPS, COLLECTION_BELIEFS } Collection;

constexpr size_t COLLECTION_COUNT = COLLECTION_BELIEFS + 1;

typedef enum {
    STORE_OK,
    STORE_NOT_FOUND,   // no such record; or, on put, the belief's map does not exist
    STORE_CONFLICT,    // the record has changed; or, on remove, a belief still uses the map
    STORE_UNAVAILABLE, // the database cannot be reached; a write may or may not have happened
    STORE_FULL,        // out of disk or memory
    STORE_FAILED,
} StoreStatus;

// Versions start at 1, increase by one with each put, and continue after a remove, so that an id
// and a version never identify two different contents.
typedef struct {
    const char *id;
    int64_t version;
    const char *map;     // the id of a belief's map; nullptr for a map
    const char *status;  // a belief's localization status, for listings; nullptr for a map
    const char *summary; // JSON text that listings show
    const void *data;    // nullptr in listings
    size_t size;
    // On put: fail with STORE_CONFLICT if the previous version has been removed.
    bool must_exist;
} Record;

// `record` is valid only during the call. Returning false fails the read with STORE_FAILED. The
// reader of a listing must return quickly, and must not call the store.
typedef bool (*RecordReader)(void *user_data, const Record *record);

typedef struct {
    const char *after;        // list ids above this one, in byte order; nullptr to start
    const char *map, *status; // nullptr for any
    size_t limit;
} ListQuery;

typedef struct Store Store;

typedef struct {
    // Gets the last version of `id` (0 if it never had one), and whether the record still exists.
    StoreStatus (*version)(Store *store, Collection collection, const char *id, int64_t *version,
                           bool *exists);
    StoreStatus (*get)(Store *store, Collection collection, const char *id, RecordReader read,
                       void *user_data);
    // Succeeds only if record->version is one more than the last, and once it is synced to disk.
    StoreStatus (*put)(Store *store, Collection collection, const Record *record);
    // Unless `version` is 0, a record of any other version counts as not found.
    StoreStatus (*remove)(Store *store, Collection collection, const char *id, int64_t version);
    StoreStatus (*list)(Store *store, Collection collection, const ListQuery *listing,
                        RecordReader read, void *user_data);
    StoreStatus (*count)(Store *store, Collection collection, size_t *count);
    StoreStatus (*ping)(Store *store);
    void (*close)(Store *store);
} StoreMethods;

// The first member of each implementation.
struct Store {
    const StoreMethods *methods;
};
