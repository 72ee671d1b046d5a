#include "api/base/multipart.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

constexpr size_t HEADERS_CAPACITY = 4096;
constexpr size_t BOUNDARY_CAPACITY = 128;

bool is_multipart(const char *content_type) {
    return content_type && strncasecmp(content_type, "multipart/", strlen("multipart/")) == 0;
}

// Copies parameter `name` of `header`, such as `form-data; name="yaml"`, to `value`. Leaves `value`
// unchanged if it is absent.
static void read_parameter(const char *header, const char *name, char *value, size_t capacity) {
    for (const char *at = header + strcspn(header, ";\r\n"); *at == ';';) {
        at += 1 + strspn(at + 1, " \t");
        const size_t key_length = strcspn(at, "=;\r\n");
        const bool is_match = key_length == strlen(name) && strncasecmp(at, name, key_length) == 0;
        at += key_length + (at[key_length] == '=');
        const bool quoted = *at == '"';
        at += quoted;
        const size_t length = strcspn(at, quoted ? "\"\r\n" : "; \t\r\n");
        if (is_match)
            (void)snprintf(value, capacity, "%.*s", (int)length, at);
        at += length + strcspn(at + length, ";\r\n");
    }
}

static bool reject(Problem *problem, const char *cause) {
    return problem_raise(problem, (ErrorCode){400, "malformed_multipart"}, "",
                         "The multipart body cannot be read: %s.", cause);
}

// Sets `before` to the bytes that precede `delimiter`, and advances `rest` past it.
static bool read_until(Bytes *rest, const char *delimiter, Bytes *before) {
    const uint8_t *found = memmem(rest->data, rest->size, delimiter, strlen(delimiter));
    if (!found)
        return false;
    *before = (Bytes){.data = rest->data, .size = (size_t)(found - rest->data)};
    bytes_read(rest, before->size + strlen(delimiter));
    return true;
}

static bool read_part(Bytes whole, Part *part, Problem *problem) {
    Bytes head = {};
    if (!read_until(&whole, "\r\n\r\n", &head) || head.size >= HEADERS_CAPACITY)
        return reject(problem, "a part's headers do not end with a blank line");
    char headers[HEADERS_CAPACITY];
    memcpy(headers, head.data, head.size);
    headers[head.size] = '\0';
    *part = (Part){.content = whole};
    const char *disposition = strcasestr(headers, "\r\nContent-Disposition:");
    if (disposition) {
        read_parameter(disposition + 2, "name", part->name, sizeof part->name);
        read_parameter(disposition + 2, "filename", part->file_name, sizeof part->file_name);
    }
    return true;
}

bool multipart_parse(const char *content_type, Bytes body, Multipart *multipart, Problem *problem) {
    char delimiter[BOUNDARY_CAPACITY] = "\r\n--";
    read_parameter(content_type, "boundary", delimiter + 4, sizeof delimiter - 4);
    if (!delimiter[4])
        return reject(problem, "its Content-Type has no boundary; let the client set that header");
    Bytes content = {};
    if (body.size == 0 || !read_until(&body, delimiter + 2, &content))
        return reject(problem, "the Content-Type's boundary is not in it");
    for (multipart->count = 0; body.size < 2 || memcmp(body.data, "--", 2) != 0;) {
        if (multipart->count == MAX_MULTIPART_PARTS)
            return problem_raise(problem, ERROR_TOO_LARGE, "",
                                 "The body has too many parts; the limit is %d.",
                                 MAX_MULTIPART_PARTS);
        if (!read_until(&body, delimiter, &content))
            return reject(problem, "it is truncated, or its lines do not end in CRLF");
        if (!read_part(content, &multipart->parts[multipart->count++], problem))
            return false;
    }
    return true;
}
