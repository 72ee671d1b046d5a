#include "api/schema/map_selection.h"

#include "api/base/text.h"
#include "api/schema/map_source.h"

#include <stdio.h>
#include <string.h>

static void destroy_map(void *map) {
    relocd_map_destroy(map);
}

const char *read_map_id(Field field) {
    const char *id = field_read_string(field, SIZE_MAX);
    if (!text_is_id(id, strlen(id)))
        field_fail(field, "must be a map's id: " ID_RULE);
    return id;
}

MapReference read_map(RequestContext *context, Field field) {
    if (field_get_kind(field) != FIELD_OBJECT)
        return acquire_map(context, read_map_id(field), "/map");
    MapSource source = {};
    relocd_map *map = request_is_ok(context) && read_map_source(&source, field)
                          ? map_source_create_map(&source, "/map", &context->problem)
                          : nullptr;
    map_source_free(&source);
    return (MapReference){.map = map && request_defer(context, destroy_map, map) ? map : nullptr};
}

static void read_map_list(RequestContext *context, Field field, MapList *list) {
    list->count = field_count_items(field, 1, MAX_REQUEST_MAPS);
    Field item = field_get_first(field);
    for (size_t i = 0; i < list->count; i++, item = field_get_next(item)) {
        const char *id = read_map_id(item);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(id, list->references[earlier].id) == 0)
                field_fail(item, "names a map a second time, which would halve its probability");
        char pointer[32];
        (void)snprintf(pointer, sizeof pointer, "/maps/%zu", i);
        list->references[i] = acquire_map(context, id, pointer);
        list->maps[i] = list->references[i].map;
        if (!list->references[i].id)
            return;
    }
}

void read_maps(RequestContext *context, Field body, MapList *list) {
    Field member = field_get(body, "map");
    list->is_list = field_is_present(field_get(body, "maps"));
    if (list->is_list) {
        field_select_one(body, "map maps", &member);
        read_map_list(context, member, list);
        return;
    }
    list->count = 1;
    list->references[0] = read_map(context, member);
    list->maps[0] = list->references[0].map;
}
