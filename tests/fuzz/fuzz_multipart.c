// An input is a Content-Type, a line feed, and the body.
#include "api/base/multipart.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *newline = memchr(data, '\n', size);
    if (!newline)
        return 0;
    char *type = strndup((const char *)data, (size_t)(newline - data));
    REQUIRE(type);
    const Bytes body = {.data = newline + 1, .size = size - (size_t)(newline + 1 - data)};
    Multipart multipart = {};
    Problem problem = {};
    const bool read = multipart_parse(type, body, &multipart, &problem);
    REQUIRE(read != problem_is_raised(&problem));
    for (size_t i = 0; read && i < multipart.count; i++) {
        const Bytes content = multipart.parts[i].content;
        REQUIRE(content.data >= body.data && content.data + content.size <= data + size);
    }
    free(type);
    return 0;
}
