#include "tests/support/memory_store.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A removed record stays, with its version and no summary.
typedef struct Slot {
    struct Slot *next; // in the order of ids
    char *id, *map, *status, *summary;
    void *data;
    size_t size;
    int64_t version;
} Slot;

typedef struct {
    Store store;
    pthread_mutex_t lock;
    Slot *collections[COLLECTION_BELIEFS + 1];
} MemoryStore;

static void *duplicate_bytes(const void *bytes, size_t size) {
    void *result = malloc(size + 1);
    if (!result)
        abort();
    return size ? memcpy(result, bytes, size) : result;
}

static char *duplicate_text(const char *text) {
    return text ? duplicate_bytes(text, strlen(text) + 1) : nullptr;
}

static void clear_slot(Slot *slot) {
    free(slot->map);
    free(slot->status);
    free(slot->summary);
    free(slot->data);
    *slot = (Slot){.next = slot->next, .id = slot->id, .version = slot->version};
}

static Slot **lock_collection(Store *store, Collection collection) {
    MemoryStore *self = (MemoryStore *)store;
    pthread_mutex_lock(&self->lock);
    return &self->collections[collection];
}

static StoreStatus unlock(Store *store, StoreStatus status) {
    pthread_mutex_unlock(&((MemoryStore *)store)->lock);
    return status;
}

// Creates the slot if `id` is new.
static Slot *lock_slot(Store *store, Collection collection, const char *id) {
    Slot **link = lock_collection(store, collection);
    while (*link && strcmp((*link)->id, id) < 0)
        link = &(*link)->next;
    if (!*link || strcmp((*link)->id, id) != 0)
        *link = duplicate_bytes(&(Slot){.next = *link, .id = duplicate_text(id)}, sizeof(Slot));
    return *link;
}

static StoreStatus read_slot(const Slot *slot, RecordReader read, void *user_data) {
    const Record record = {.id = slot->id,
                           .version = slot->version,
                           .map = slot->map,
                           .status = slot->status,
                           .summary = slot->summary,
                           .data = slot->data,
                           .size = slot->size};
    return read(user_data, &record) ? STORE_OK : STORE_FAILED;
}

static StoreStatus get_version(Store *store, Collection collection, const char *id,
                               int64_t *version, bool *exists) {
    const Slot *slot = lock_slot(store, collection, id);
    *version = slot->version;
    *exists = slot->summary != nullptr;
    return unlock(store, STORE_OK);
}

static StoreStatus get(Store *store, Collection collection, const char *id, RecordReader read,
                       void *user_data) {
    const Slot *slot = lock_slot(store, collection, id);
    return unlock(store, slot->summary ? read_slot(slot, read, user_data) : STORE_NOT_FOUND);
}

static StoreStatus put(Store *store, Collection collection, const Record *record) {
    Slot *slot = lock_slot(store, collection, record->id);
    if (record->version != slot->version + 1 || (record->must_exist && !slot->summary))
        return unlock(store, STORE_CONFLICT);
    clear_slot(slot);
    slot->version = record->version;
    slot->map = duplicate_text(record->map);
    slot->status = duplicate_text(record->status);
    slot->summary = duplicate_text(record->summary);
    slot->data = duplicate_bytes(record->data, record->size);
    slot->size = record->size;
    return unlock(store, STORE_OK);
}

static StoreStatus remove_record(Store *store, Collection collection, const char *id,
                                 int64_t version) {
    Slot *slot = lock_slot(store, collection, id);
    if (!slot->summary || (version && version != slot->version))
        return unlock(store, STORE_NOT_FOUND);
    clear_slot(slot);
    return unlock(store, STORE_OK);
}

static bool matches_filter(const char *filter, const char *value) {
    return !filter || (value && strcmp(filter, value) == 0);
}

static StoreStatus list(Store *store, Collection collection, const ListQuery *listing,
                        RecordReader read, void *user_data) {
    StoreStatus status = STORE_OK;
    size_t remaining = listing->limit;
    for (Slot *slot = *lock_collection(store, collection);
         slot && remaining > 0 && status == STORE_OK; slot = slot->next) {
        if (slot->summary && (!listing->after || strcmp(slot->id, listing->after) > 0) &&
            matches_filter(listing->map, slot->map) &&
            matches_filter(listing->status, slot->status)) {
            status = read_slot(slot, read, user_data);
            remaining--;
        }
    }
    return unlock(store, status);
}

static StoreStatus count_records(Store *store, Collection collection, size_t *count) {
    *count = 0;
    for (const Slot *slot = *lock_collection(store, collection); slot; slot = slot->next)
        *count += slot->summary != nullptr;
    return unlock(store, STORE_OK);
}

static StoreStatus ping(Store *store) {
    (void)store;
    return STORE_OK;
}

static void close_store(Store *store) {
    MemoryStore *self = (MemoryStore *)store;
    for (int collection = 0; collection <= COLLECTION_BELIEFS; collection++) {
        while (self->collections[collection]) {
            Slot *slot = self->collections[collection];
            self->collections[collection] = slot->next;
            clear_slot(slot);
            free(slot->id);
            free(slot);
        }
    }
    free(self);
}

Store *memory_store_create(void) {
    static const StoreMethods methods = {get_version, get,           put,  remove_record,
                                         list,        count_records, ping, close_store};
    const MemoryStore initial = {.store = {&methods}, .lock = PTHREAD_MUTEX_INITIALIZER};
    return duplicate_bytes(&initial, sizeof initial);
}
