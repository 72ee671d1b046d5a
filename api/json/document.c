#include "api/json/document.h"

#include "api/base/buffer.h"
#include "api/base/limits.h"
#include "api/base/text.h"
#include "api/json/number.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *text, *at, *end;
    const char *mixed_until; // arrays that open before this contain a non-number
    int depth;
    size_t values;
    Buffer outline;
    Problem *problem;
} JsonPrescanner;

static bool reject(const JsonPrescanner *scanner, const char *cause) {
    size_t line = 1;
    const char *line_start = scanner->text;
    for (const char *at = scanner->text; at < scanner->at; at++) {
        if (*at == '\n') {
            line++;
            line_start = at + 1;
        }
    }
    return problem_raise(scanner->problem, (ErrorCode){400, "malformed_json"}, "",
                         "The body is not valid JSON at line %zu, column %zu ('%.20s'): %s.", line,
                         (size_t)(scanner->at - line_start) + 1, scanner->at, cause);
}

// Advances `*at` past an array of numbers or of such arrays, or else to the first mismatch.
static bool skip_numbers(const char **at, int depth_left) {
    const char *text = *at;
    int depth = 0;
    for (;;) {
        for (; *text == '[' && depth < depth_left; depth++)
            text = document_skip_space(text + 1);
        *at = text;
        text = number_skip(text);
        if (!text)
            return false;
        for (text = document_skip_space(text); *text == ']'; text = document_skip_space(text + 1)) {
            if (--depth == 0) {
                *at = text + 1;
                return true;
            }
        }
        if (*text != ',')
            return false;
        text = document_skip_space(text + 1);
    }
}

static bool copy_token(JsonPrescanner *scanner, const char *end) {
    buffer_append(&scanner->outline, scanner->at, (size_t)(end - scanner->at));
    scanner->at = end;
    return true;
}

static bool write_offset(JsonPrescanner *scanner, const char *end) {
    char digits[NUMBER_CAPACITY + 1];
    char *last = number_print_integer(digits, (uint64_t)(scanner->at - scanner->text));
    *last++ = ' '; // separates it from the next token
    buffer_append(&scanner->outline, digits, (size_t)(last - digits));
    scanner->at = end;
    return true;
}

static bool scan_string(JsonPrescanner *scanner) {
    const char *at = scanner->at + 1;
    while (*at != '"') {
        const size_t length = text_get_utf8_length(at);
        if (length == 0)
            return reject(scanner, "this string is not UTF-8; save the file as UTF-8");
        if ((unsigned char)*at < ' ')
            return reject(scanner, "this string is not closed, or holds a control character");
        if (*at == '\\' && strncmp(at, "\\u0000", strlen("\\u0000")) == 0)
            return reject(scanner, "a string may not hold a NUL");
        at += *at == '\\' && (at[1] == '"' || at[1] == '\\') ? 2 : length;
    }
    return copy_token(scanner, at + 1);
}

static bool scan_opening(JsonPrescanner *scanner) {
    if (*scanner->at == '[' && scanner->at >= scanner->mixed_until) {
        const char *end = scanner->at;
        if (skip_numbers(&end, MAX_JSON_DEPTH - scanner->depth))
            return write_offset(scanner, end);
        scanner->mixed_until = end;
    }
    if (++scanner->depth > MAX_JSON_DEPTH)
        return problem_raise(scanner->problem, ERROR_TOO_LARGE, "",
                             "The JSON is nested too deeply; the limit is %d levels.",
                             MAX_JSON_DEPTH);
    scanner->values++;
    return copy_token(scanner, scanner->at + 1);
}

static bool scan_word(JsonPrescanner *scanner) {
    const char *end = number_skip(scanner->at);
    if (end)
        return write_offset(scanner, end);
    if (strncmp(scanner->at, "true", 4) == 0 || strncmp(scanner->at, "false", 5) == 0)
        return copy_token(scanner, scanner->at + (*scanner->at == 't' ? 4 : 5));
    if (strncmp(scanner->at, "...", 3) == 0)
        return reject(scanner, "it was cut short; send the whole message");
    return reject(scanner,
                  "expected a value; write strings in double quotes, numbers like 0.5, and "
                  "no comments");
}

static bool scan_comma(JsonPrescanner *scanner) {
    const char next = *document_skip_space(scanner->at + 1);
    if (next == ']' || next == '}')
        return reject(scanner, "JSON allows no trailing comma; remove it");
    scanner->values++;
    return copy_token(scanner, scanner->at + 1);
}

static bool scan_token(JsonPrescanner *scanner) {
    switch (*scanner->at) {
    case '"':
        return scan_string(scanner);
    case '[':
    case '{':
        return scan_opening(scanner);
    case ']':
    case '}':
        scanner->depth -= scanner->depth > 0;
        return copy_token(scanner, scanner->at + 1);
    case ',':
        return scan_comma(scanner);
    case ':':
        return copy_token(scanner, scanner->at + 1);
    default:
        return scan_word(scanner);
    }
}

// Scans to the end of the text, or to the token that contains byte `stop` of the outline.
static bool scan_text(JsonPrescanner *scanner, size_t stop) {
    for (;;) {
        const char *token = scanner->at = document_skip_space(scanner->at);
        if (token == scanner->end)
            return buffer_get_string(&scanner->outline) ||
                   problem_raise_out_of_memory(scanner->problem);
        if (!scan_token(scanner))
            return false;
        if (scanner->outline.size > stop) {
            scanner->at = token;
            return true;
        }
        if (scanner->values > MAX_JSON_VALUES)
            return problem_raise(scanner->problem, ERROR_TOO_LARGE, "",
                                 "The JSON has too many values; the limit is %d, where an array "
                                 "of only numbers counts as one.",
                                 MAX_JSON_VALUES);
    }
}

// Raises a syntax error at the position in the text that maps to byte `offset` of the outline.
static void reject_at_offset(JsonPrescanner scanner, size_t offset) {
    if (scan_text(&scanner, offset))
        reject(&scanner, scanner.at == scanner.end
                             ? "it ends early; send the whole message"
                             : "look for a missing or extra comma, colon or bracket");
    buffer_free(&scanner.outline);
}

bool document_parse(Document *document, const char *text, size_t size, Problem *problem) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    *document = (Document){.text = text, .problem = problem};
    if (size == 0)
        return problem_raise(problem, (ErrorCode){400, "malformed_json"}, "",
                             "The body is empty. Send a JSON object.");
    const char *start = strncmp(text, byte_order_mark, 3) == 0 ? text + 3 : text;
    const JsonPrescanner initial = {
        .text = text, .at = start, .end = text + size, .mixed_until = text, .problem = problem};
    if (memchr(text, '\0', size))
        return reject(&initial, "it holds NUL bytes, as UTF-16 and binary files do; send UTF-8");

    JsonPrescanner scanner = initial;
    if (scan_text(&scanner, SIZE_MAX)) {
        const char *stop = scanner.outline.data;
        errno = 0; // cJSON does not distinguish a syntax error from ENOMEM
        document->root = cJSON_ParseWithOpts(scanner.outline.data, &stop, true);
        if (!document->root && errno == ENOMEM)
            problem_raise_out_of_memory(problem);
        else if (!document->root)
            reject_at_offset(initial, (size_t)(stop - scanner.outline.data));
    }
    buffer_free(&scanner.outline);
    return document->root != nullptr;
}

void document_free(Document *document) {
    cJSON_Delete(document->root);
    document->root = nullptr;
}
