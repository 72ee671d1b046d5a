// GET /openapi.yaml, and GET /openapi.json for browsers, which cannot parse YAML.
#include "api/base/response.h"
#include "api/base/text.h"
#include "api/handlers/handlers.h"
#include "api/json/write.h"

#include <ctype.h>
#include <stdlib.h>
#include <yaml.h>

static const uint8_t OPENAPI_YAML[] = {
#embed "openapi.yaml"
};

// Only for openapi.yaml, which has no aliases and uses JSON's number syntax.
typedef struct {
    Buffer *out;
    uint64_t mappings; // a bit for each open collection, innermost lowest; set for a mapping
    Buffer key;        // of the value that comes next, if that is a member
} Converter;

static bool is_literal(const char *text) {
    char *end = nullptr;
    (void)strtod(text, &end);
    return (isdigit((unsigned char)text[*text == '-']) && !*end) ||
           text_find_word("true false null", text) >= 0;
}

static void convert_scalar(Converter *state, const char *key, const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    if ((state->mappings & 1) && !key)
        buffer_append_text(&state->key, text);
    else if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && is_literal(text))
        json_write_raw(state->out, key, text);
    else
        json_write_string(state->out, key, text);
}

static void convert_event(Converter *state, const yaml_event_t *event) {
    const char *key = state->key.size ? buffer_get_string(&state->key) : nullptr;
    state->key.size = 0;
    const bool mapping =
        event->type == YAML_MAPPING_START_EVENT || event->type == YAML_MAPPING_END_EVENT;
    if (event->type == YAML_SCALAR_EVENT) {
        convert_scalar(state, key, event);
    } else if (event->type == YAML_MAPPING_START_EVENT ||
               event->type == YAML_SEQUENCE_START_EVENT) {
        (mapping ? json_begin_object : json_begin_array)(state->out, key);
        state->mappings = state->mappings << 1 | mapping;
    } else if (mapping || event->type == YAML_SEQUENCE_END_EVENT) {
        (mapping ? json_end_object : json_end_array)(state->out);
        state->mappings >>= 1;
    }
}

// Fails only for lack of memory.
static bool convert_document(Buffer *out, const uint8_t *yaml, size_t size) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return false;
    yaml_parser_set_input_string(&parser, yaml, size);
    Converter converter = {.out = out};
    bool ended = false;
    for (yaml_event_t event; !ended && yaml_parser_parse(&parser, &event);) {
        convert_event(&converter, &event);
        ended = event.type == YAML_STREAM_END_EVENT || event.type == YAML_NO_EVENT;
        yaml_event_delete(&event);
    }
    const bool converted = ended && parser.error == YAML_NO_ERROR && !converter.key.failed;
    buffer_free(&converter.key);
    yaml_parser_delete(&parser);
    return converted;
}

void handle_openapi(RequestContext *context) {
    response_set_static_body(context->response, "application/yaml", (const char *)OPENAPI_YAML,
                             sizeof OPENAPI_YAML);
}

void handle_openapi_json(RequestContext *context) {
    if (!convert_document(&context->out, OPENAPI_YAML, sizeof OPENAPI_YAML))
        problem_raise_out_of_memory(&context->problem);
}
