// The error of a request. A zeroed Problem means no error. Only the first one raised is kept, so
// code may continue to read a request and check once at the end.
#pragma once

#include "api/base/store.h"
#include "core/relocd.h"

#include <stdarg.h>

#define PRINTF_LIKE(text, first) [[gnu::format(printf, text, first)]]

// An HTTP status and a stable code, such as (ErrorCode){409, "stale_sequence"}.
typedef struct {
    unsigned status;
    const char *code;
} ErrorCode;

#define ERROR_TOO_LARGE ((ErrorCode){413, "too_large"})
#define ERROR_INVALID ((ErrorCode){422, "invalid"})
#define ERROR_MISSING_FIELD ((ErrorCode){422, "missing_field"})
#define ERROR_UNKNOWN_FIELD ((ErrorCode){422, "unknown_field"})
#define ERROR_INVALID_QUERY ((ErrorCode){422, "invalid_query"})

typedef struct {
    ErrorCode error;
    char detail[512];  // the cause and the fix
    char pointer[256]; // a JSON pointer into the body, or a part's name after a slash; "" for all
} Problem;

static inline bool problem_is_raised(const Problem *problem) {
    return problem->error.status != 0;
}

// Returns false, so that a function can raise a problem and fail in one statement.
PRINTF_LIKE(4, 5)
bool problem_raise(Problem *problem, ErrorCode error, const char *pointer, const char *format, ...);

// Returns false.
bool problem_raise_out_of_memory(Problem *problem);

// These return true for RELOCD_OK and STORE_OK, and otherwise raise the generic problem for
// `status`. To report a more specific one, raise it first.
bool problem_check(Problem *problem, relocd_status status);
bool problem_check_store(Problem *problem, StoreStatus status);

// A literal, so that the response can be sent after an allocation has failed.
#define OUT_OF_MEMORY_DETAIL "The service is short of memory. Try again, or ask for less."
