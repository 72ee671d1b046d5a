// Problems as RFC 9457 responses.
#pragma once

#include "api/base/response.h"

// Sets the status and body of `response`, and keeps its headers.
void problem_respond(const Problem *problem, Response *response);
