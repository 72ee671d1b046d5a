// /v1/maps
#include "api/repository/maps.h"
#include "api/base/multipart.h"
#include "api/handlers/handlers.h"
#include "api/image/canvas.h"
#include "api/json/write.h"
#include "api/maps/lookup.h"
#include "api/request/pagination.h"
#include "api/schema/map_source.h"
#include "api/schema/map_summary.h"

#include <string.h>

// Returns nullptr on failure.
static const Part *find_part(const Multipart *multipart, const char *name, Problem *problem) {
    const Part *part = nullptr;
    size_t found = 0;
    for (size_t i = 0; i < multipart->count; i++) {
        if (strcmp(multipart->parts[i].name, name) == 0) {
            part = &multipart->parts[i];
            found++;
        }
    }
    if (found != 1)
        problem_raise(problem, (ErrorCode){422, found ? "duplicate_field" : "missing_field"},
                      strcmp(name, "yaml") == 0 ? "/yaml" : "/image",
                      "The upload needs one part named `%s`, as in curl -F yaml=@map.yaml -F "
                      "image=@map.pgm.",
                      name);
    return found == 1 ? part : nullptr;
}

static bool read_upload(RequestContext *context, MapSource *source) {
    const Request *request = context->request;
    const char *type = request_get_header(context, "Content-Type");
    Problem *problem = &context->problem;
    if (!is_multipart(type))
        return document_parse(&context->document, request->body, request->body_size, problem) &&
               read_map_source(source, field_get_root(&context->document));
    Multipart multipart;
    const Bytes body = {.data = (const uint8_t *)request->body, .size = request->body_size};
    if (!multipart_parse(type, body, &multipart, problem))
        return false;
    const Part *yaml = find_part(&multipart, "yaml", problem);
    const Part *image = find_part(&multipart, "image", problem);
    return yaml && image &&
           decode_ros_map(source, yaml->content, image->content, image->file_name, problem);
}

void handle_map_put(RequestContext *context) {
    MapSource source = {};
    if (read_upload(context, &source) && request_is_ok(context)) {
        const StoreMapResult result = store_map(context->store, context->maps, context->id, &source,
                                                false, &context->out, &context->problem);
        problem_check_store(&context->problem, result.status);
        context->response->status = result.replaced ? 200 : 201;
    }
    map_source_free(&source);
}

static StoreStatus list_maps(RequestContext *context, const ListQuery *listing, RecordReader read,
                             void *user_data) {
    return context->store->methods->list(context->store, COLLECTION_MAPS, listing, read, user_data);
}

void handle_map_list(RequestContext *context) {
    respond_with_page(context, list_maps, "maps", (ListQuery){});
}

static bool write_description(void *user_data, const Record *record) {
    RequestContext *context = user_data;
    const Bytes bytes = {.data = record->data, .size = record->size};
    const size_t length = strlen(record->summary);
    buffer_append(&context->out, record->summary,
                  length ? length - 1 : 0); // without its closing brace
    MapSource source = {};
    if (map_record_has_landmarks(bytes) && decode_map_record(&source, bytes, &context->problem))
        write_landmarks(&context->out, &source);
    map_source_free(&source);
    json_end_object(&context->out);
    return true;
}

static void check_found(RequestContext *context, StoreStatus status) {
    if (status == STORE_NOT_FOUND)
        reject_unknown_map(context, context->id, "");
    problem_check_store(&context->problem, status);
}

void handle_map_get(RequestContext *context) {
    check_found(context, context->store->methods->get(context->store, COLLECTION_MAPS, context->id,
                                                      write_description, context));
}

void handle_map_delete(RequestContext *context) {
    const StoreStatus status =
        context->store->methods->remove(context->store, COLLECTION_MAPS, context->id, 0);
    if (status == STORE_CONFLICT)
        problem_raise(&context->problem, (ErrorCode){409, "map_in_use"}, "",
                      "Beliefs still use this map. Delete or move them first; GET "
                      "/v1/beliefs?map=%s lists them.",
                      context->id);
    check_found(context, status);
    if (status == STORE_OK)
        map_cache_remove(context->maps, context->id);
    context->response->status = 204;
}

void handle_map_image(RequestContext *context) {
    const CanvasConfig config = read_canvas_config(context);
    const MapReference reference = acquire_map(context, context->id, "");
    Canvas canvas;
    if (reference.map && canvas_draw_map(context, reference.map, &config, &canvas))
        canvas_respond(context, &canvas);
}
