#include "api/base/problem.h"

#include <stdio.h>

bool problem_raise(Problem *problem, ErrorCode error, const char *pointer, const char *format,
                   ...) {
    if (problem_is_raised(problem))
        return false;
    problem->error = error;
    (void)snprintf(problem->pointer, sizeof problem->pointer, "%s", pointer);
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not model the va_start of C23.
    (void)vsnprintf(problem->detail, sizeof problem->detail, format, arguments);
    va_end(arguments);
    return false;
}

bool problem_raise_out_of_memory(Problem *problem) {
    return problem_raise(problem, (ErrorCode){503, "out_of_memory"}, "", OUT_OF_MEMORY_DETAIL);
}

bool problem_check(Problem *problem, relocd_status status) {
    switch (status) {
    case RELOCD_OK:
        return true;
    case RELOCD_IMPOSSIBLE:
    case RELOCD_NOT_APPLICABLE:
        return problem_raise(problem, (ErrorCode){422, "impossible"}, "",
                             "No pose is possible: the region holds no free place on the map, or "
                             "the model rules out every one. Widen the region, or check its frame "
                             "and the landmarks' ids.");
    case RELOCD_TOO_LARGE:
        return problem_raise(
            problem, (ErrorCode){422, "job_too_large"}, "",
            "The job is too large. Narrow the region, give the landmarks' ids, or use "
            "a coarser map or a larger sigma.");
    case RELOCD_OUT_OF_MEMORY:
        return problem_raise_out_of_memory(problem);
    default: // the schema readers admit nothing that the library rejects
        return problem_raise(
            problem, (ErrorCode){500, "internal_error"}, "",
            "The library rejected a valid request: %s. Please report this, with the request.",
            relocd_get_status_message(status));
    }
}

bool problem_check_store(Problem *problem, StoreStatus status) {
    switch (status) {
    case STORE_OK:
        return true;
    case STORE_NOT_FOUND:
        return problem_raise(problem, (ErrorCode){404, "not_found"}, "",
                             "No such record is stored. Check the id.");
    case STORE_CONFLICT:
        return problem_raise(problem, (ErrorCode){409, "conflict"}, "",
                             "Another request changed the record meanwhile. Try again.");
    case STORE_UNAVAILABLE:
        return problem_raise(problem, (ErrorCode){503, "store_unavailable"}, "",
                             "The database cannot be reached. Try again shortly.");
    case STORE_FULL:
        return problem_raise(problem, (ErrorCode){503, "store_full"}, "",
                             "The store is out of disk or memory. Free some, and try again.");
    default:
        return problem_raise(problem, (ErrorCode){500, "store_failed"}, "",
                             "The store failed. The service's log has the cause.");
    }
}
