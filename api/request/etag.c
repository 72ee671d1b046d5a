#include "api/request/etag.h"

#include "api/base/response.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void etag_set(RequestContext *context, int64_t version) {
    response_add_header(context->response, "ETag", "\"%" PRId64 "\"", version);
}

// Also accepts weak tags, which compressing proxies produce, and unquoted ones.
static bool matches_version(const char *tags, int64_t version) {
    static const char separators[] = ", \t\"W/";
    char digits[24];
    const size_t digit_count = (size_t)snprintf(digits, sizeof digits, "%" PRId64, version);
    while (version > 0 && *(tags += strspn(tags, separators))) {
        const size_t length = strcspn(tags, ", \t\"");
        if ((length == 1 && *tags == '*') ||
            (length == digit_count && !memcmp(tags, digits, length)))
            return true;
        tags += length;
    }
    return false;
}

bool etag_check_conditions(RequestContext *context, int64_t version) {
    const ErrorCode error = {412, "version_mismatch"};
    const char *match = request_get_header(context, "If-Match");
    const char *none_match = request_get_header(context, "If-None-Match");
    if (match && version == 0)
        return problem_raise(&context->problem, error, "",
                             "There is no such belief for If-Match to match. Leave it out.");
    if (match && !matches_version(match, version))
        return problem_raise(&context->problem, error, "",
                             "The belief is at version %" PRId64
                             ", which If-Match does not name. Read it again.",
                             version);
    if (none_match && matches_version(none_match, version))
        return problem_raise(&context->problem, error, "",
                             "The belief exists, at version %" PRId64
                             ". Leave If-None-Match out to change it.",
                             version);
    return true;
}
