// The JSON pointer (RFC 6901) of a field. It is computed only when a problem is raised, so it costs
// a valid request nothing.
#include "api/base/buffer.h"
#include "api/base/limits.h"
#include "api/json/field.h"
#include "api/json/number.h"

#include <stdio.h>

static void add_name(Buffer *pointer, const char *name) {
    buffer_append_text(pointer, "/");
    for (size_t i = 0; name[i] && i < MAX_NAME_LENGTH; i++) {
        if (name[i] == '~' || name[i] == '/')
            buffer_append_text(pointer, name[i] == '~' ? "~0" : "~1");
        else
            buffer_append(pointer, &name[i], 1);
    }
}

static void add_index(Buffer *pointer, size_t index) {
    char digits[NUMBER_CAPACITY + 1];
    *number_print_integer(digits, index) = '\0';
    add_name(pointer, digits);
}

// Searches the tree depth first.
static void add_node_path(Buffer *pointer, const cJSON *root, const cJSON *target) {
    const cJSON *path[MAX_JSON_DEPTH + 2] = {root};
    size_t indices[MAX_JSON_DEPTH + 2] = {};
    size_t depth = 0;
    while (path[depth] != target) {
        if (path[depth]->child) {
            path[depth + 1] = path[depth]->child;
            indices[++depth] = 0;
            continue;
        }
        while (depth > 0 && !path[depth]->next)
            depth--;
        if (depth == 0)
            return;
        path[depth] = path[depth]->next;
        indices[depth]++;
    }
    for (size_t i = 1; i <= depth; i++) {
        if (path[i]->string)
            add_name(pointer, path[i]->string);
        else
            add_index(pointer, indices[i]);
    }
}

// Appends the indices that lead from `start`, an array of numbers, to `target` within it.
static void add_text_path(Buffer *pointer, const char *start, const char *target) {
    size_t indices[MAX_JSON_DEPTH + 1] = {};
    size_t depth = 0;
    for (const char *at = start; at < target; at++) {
        if (*at == '[')
            indices[++depth] = 0;
        else if (*at == ']')
            depth--;
        else if (*at == ',')
            indices[depth]++;
    }
    for (size_t i = 1; i <= depth; i++)
        add_index(pointer, indices[i]);
}

bool field_raise(Field field, ErrorCode error, const char *format, ...) {
    Problem *problem = field.document->problem;
    if (problem_is_raised(problem))
        return false;
    char cause[sizeof problem->detail];
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not model the va_start of C23.
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    Buffer path = {};
    add_node_path(&path, field.document->root, field.node);
    if (field.text)
        add_text_path(&path, field.document->text + field.node->valueint, field.text);
    if (field.missing)
        add_name(&path, field.missing);
    const char *pointer = buffer_get_string(&path);
    if (!pointer)
        problem_raise_out_of_memory(problem);
    else if (*pointer)
        problem_raise(problem, error, pointer, "`%s` %s.", pointer + 1, cause);
    else
        problem_raise(problem, error, pointer, "The body %s.", cause);
    buffer_free(&path);
    return false;
}
