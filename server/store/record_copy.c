#include "server/store/record_copy.h"

#include <stdlib.h>
#include <string.h>

static size_t get_text_size(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

size_t record_copy_get_size(const Record *record) {
    return sizeof *record + record->size + get_text_size(record->id) + get_text_size(record->map) +
           get_text_size(record->status) + get_text_size(record->summary);
}

static const char *append_text(char **end, const char *text) {
    char *start = *end;
    if (!text)
        return nullptr;
    *end = stpcpy(start, text) + 1;
    return start;
}

Record *record_copy(const Record *record) {
    Record *copy = malloc(record_copy_get_size(record));
    if (!copy)
        return nullptr;
    char *data = record_copy_get_data(copy);
    if (record->data)
        memcpy(data, record->data, record->size);
    *copy = (Record){.version = record->version, .data = data, .size = record->size};
    char *end = data + record->size;
    copy->id = append_text(&end, record->id);
    copy->map = append_text(&end, record->map);
    copy->status = append_text(&end, record->status);
    copy->summary = append_text(&end, record->summary);
    return copy;
}
