#include "api/maps/ros_yaml.h"

#include "api/base/limits.h"
#include "api/base/text.h"

#include <ctype.h>
#include <math.h>
#include <yaml.h>

#define ERROR_INVALID_YAML ((ErrorCode){422, "invalid_yaml"})
#define KEY_NAMES "resolution origin negate mode occupied_thresh free_thresh"
typedef enum { RESOLUTION, ORIGIN, NEGATE, MODE, OCCUPIED_THRESH, FREE_THRESH, KEY_COUNT } Key;

constexpr size_t SCALAR_CAPACITY = 64;

// The value of a top-level key.
typedef struct {
    char name[SCALAR_CAPACITY]; // "" if the file lacks the key
    char scalars[3][SCALAR_CAPACITY];
    size_t count; // of scalars, even those beyond the three
    size_t line;  // of the key; or, if the file lacks it, of what may be a misspelling
} Entry;

typedef struct {
    Entry entries[KEY_COUNT];
    Entry *current;   // nullptr within the value of another key
    bool is_in_image; // the current key is `image`
    char *image_name; // of MAX_FILE_NAME_BYTES
    int depth;
    size_t nodes; // keys and values of the top mapping that have ended
    Problem *problem;
} Collector;

static void record_misspelling(Collector *self, const char *text, size_t line) {
    int length = 0;
    const char *near = text_find_similar_word(KEY_NAMES, text, &length);
    char name[SCALAR_CAPACITY];
    (void)snprintf(name, sizeof name, "%.*s", length, near ? near : "");
    const int key = text_find_word(KEY_NAMES, name);
    // `model` and `node` are not misspellings of `mode`.
    if (key >= 0 && key != MODE && !*self->entries[key].name)
        self->entries[key].line = line;
}

static bool collect_key(Collector *self, const char *text, size_t line) {
    const int key = text_find_word(KEY_NAMES, text);
    self->is_in_image = strcmp(text, "image") == 0;
    self->current = key < 0 ? nullptr : &self->entries[key];
    if (!self->current) {
        record_misspelling(self, text, line);
        return true;
    }
    if (*self->current->name)
        return problem_raise(self->problem, ERROR_INVALID_YAML, "/yaml",
                             "Line %zu of the YAML gives `%s` a second time. Keep one.", line,
                             text);
    (void)snprintf(self->current->name, SCALAR_CAPACITY, "%s", text);
    self->current->line = line;
    return true;
}

static bool collect_scalar(Collector *self, const char *text, size_t line) {
    if (self->depth == 1 && self->nodes++ % 2 == 0)
        return collect_key(self, text, line);
    if (self->is_in_image && self->depth == 1)
        (void)snprintf(self->image_name, MAX_FILE_NAME_BYTES, "%s", text_get_base_name(text));
    Entry *entry = self->current;
    if (entry && entry->count++ < 3) {
        const bool fits = strlen(text) < SCALAR_CAPACITY; // truncation would change the number
        (void)snprintf(entry->scalars[entry->count - 1], SCALAR_CAPACITY, "%s",
                       fits ? text : "...");
    }
    return true;
}

static bool collect_event(Collector *self, const yaml_event_t *event) {
    const size_t line = event->start_mark.line + 1;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return collect_scalar(self, (const char *)event->data.scalar.value, line);
    case YAML_ALIAS_EVENT:
        return collect_scalar(self, "*alias", line);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        // {y: 1, x: 2, yaw: 0} must not be read as a list, so make its count invalid.
        if (self->current && event->type == YAML_MAPPING_START_EVENT)
            self->current->count += 4;
        return ++self->depth <= MAX_YAML_DEPTH ||
               problem_raise(self->problem, ERROR_TOO_LARGE, "/yaml",
                             "The YAML is nested too deeply; the limit is %d levels.",
                             MAX_YAML_DEPTH);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        self->nodes += --self->depth == 1;
        if (self->depth <= 1)
            self->current = nullptr;
        return true;
    default:
        return true;
    }
}

static bool collect_entries(Collector *self, Bytes yaml) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return problem_raise_out_of_memory(self->problem);
    yaml_parser_set_input_string(&parser, yaml.data, yaml.size);
    yaml_event_t event;
    for (bool more = true; more && yaml_parser_parse(&parser, &event);) {
        more = event.type != YAML_STREAM_END_EVENT && collect_event(self, &event);
        yaml_event_delete(&event);
    }
    if (parser.error == YAML_MEMORY_ERROR)
        problem_raise_out_of_memory(self->problem);
    else if (parser.error == YAML_READER_ERROR)
        problem_raise(self->problem, ERROR_INVALID_YAML, "/yaml",
                      "The YAML is not text at byte %zu: %s. Save it as UTF-8.",
                      parser.problem_offset, parser.problem);
    else if (parser.error != YAML_NO_ERROR)
        problem_raise(self->problem, ERROR_INVALID_YAML, "/yaml",
                      "The YAML is not valid at line %zu: %s.", parser.problem_mark.line + 1,
                      parser.problem);
    yaml_parser_delete(&parser);
    return !problem_is_raised(self->problem);
}

static bool reject(const Entry *entry, const char *rule, Problem *problem) {
    return problem_raise(problem, ERROR_INVALID_YAML, "/yaml",
                         "On line %zu of the YAML, `%s` must be %s.", entry->line, entry->name,
                         rule);
}

static double read_number(const Entry *entry, size_t index, relocd_interval allowed,
                          Problem *problem) {
    const char *text = entry->scalars[index];
    char *end = nullptr;
    const double value = strtod(text, &end);
    if (end != text && *end == '\0' && value >= allowed.low && value <= allowed.high)
        return value;
    char rule[3 * SCALAR_CAPACITY];
    (void)snprintf(rule, sizeof rule, "a number from %g to %g, not '%s'%s", allowed.low,
                   allowed.high, text, *end == ',' ? "; write a decimal point, not a comma" : "");
    reject(entry, rule, problem);
    return allowed.low;
}

static double read_number_or(const Entry *entry, relocd_interval allowed, double default_value,
                             Problem *problem) {
    if (entry->count > 1)
        reject(entry, "one number", problem);
    return *entry->name ? read_number(entry, 0, allowed, problem) : default_value;
}

// Returns the index of the value of `entry` in `words`, or 0 if the key is absent.
static int read_choice(Entry *entry, const char *words, const char *rule, Problem *problem) {
    for (char *letter = entry->scalars[0]; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const int index = entry->count == 1 ? text_find_word(words, entry->scalars[0]) : -1;
    if (*entry->name && index < 0)
        reject(entry, rule, problem);
    return index < 0 ? 0 : index;
}

static relocd_pose read_origin(const Entry *entry, Problem *problem) {
    if (entry->count != 3)
        reject(entry, "a list of three numbers, [x, y, yaw], with decimal points, not commas",
               problem);
    const relocd_interval coordinate_range = {-MAX_COORDINATE_METRES, MAX_COORDINATE_METRES};
    const double x = read_number(entry, 0, coordinate_range, problem);
    const double y = read_number(entry, 1, coordinate_range, problem);
    const double yaw = read_number(entry, 2, coordinate_range, problem);
    if (fabs(yaw) > MAX_ANGLE_RADIANS)
        reject(entry, "[x, y, yaw] with the yaw in radians, not degrees", problem);
    return (relocd_pose){x, y, relocd_wrap_angle(yaw)};
}

bool parse_ros_yaml(Bytes yaml, RosMapMetadata *metadata, Problem *problem) {
    if (yaml.size > MAX_YAML_BYTES)
        return problem_raise(problem, ERROR_TOO_LARGE, "/yaml",
                             "The YAML has %zu bytes; the limit is %d. Are the parts swapped?",
                             yaml.size, MAX_YAML_BYTES);
    *metadata = (RosMapMetadata){};
    Collector collector = {.image_name = metadata->image_name, .problem = problem};
    if (!collect_entries(&collector, yaml))
        return false;
    Entry *entries = collector.entries;
    for (int key = 0; key < KEY_COUNT; key++)
        if (!*entries[key].name && entries[key].line > 0)
            return problem_raise(
                problem, ERROR_INVALID_YAML, "/yaml",
                "The key on line %zu of the YAML looks misspelt. The keys are: " KEY_NAMES ".",
                entries[key].line);
    if (!*entries[RESOLUTION].name || !*entries[ORIGIN].name)
        return problem_raise(problem, ERROR_INVALID_YAML, "/yaml",
                             "The YAML has no `%s`. Send the file that map_saver wrote, with curl "
                             "-F yaml=@FILE.",
                             *entries[RESOLUTION].name ? "origin" : "resolution");
    const relocd_interval resolutions = {MIN_RESOLUTION_METRES, MAX_RESOLUTION_METRES};
    metadata->resolution = read_number_or(&entries[RESOLUTION], resolutions, 0, problem);
    metadata->origin = read_origin(&entries[ORIGIN], problem);
    // Each word for false is followed by its opposite.
    const int negate = read_choice(&entries[NEGATE], "0 1 false true no yes off on",
                                   "0, 1, false or true", problem);
    metadata->negate = negate % 2 == 1;
    metadata->mode =
        (MapMode)read_choice(&entries[MODE], "trinary scale raw", "trinary, scale or raw", problem);
    metadata->occupied_thresh =
        read_number_or(&entries[OCCUPIED_THRESH], (relocd_interval){0, 1}, 0.65, problem);
    metadata->free_thresh =
        read_number_or(&entries[FREE_THRESH], (relocd_interval){0, 1}, 0.196, problem);
    metadata->defaults_used =
        !*entries[NEGATE].name || !*entries[OCCUPIED_THRESH].name || !*entries[FREE_THRESH].name;
    if (metadata->free_thresh > metadata->occupied_thresh)
        problem_raise(problem, ERROR_INVALID_YAML, "/yaml",
                      "In the YAML, `free_thresh` is above `occupied_thresh`. Swap them.");
    return !problem_is_raised(problem);
}
