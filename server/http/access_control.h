// Access control. With a token, a request must present it. Without one, which is allowed only on
// loopback, local programs and the service's own pages have access, but no other origin.
#pragma once

#include "api/api.h"

typedef struct {
    const char *token; // or nullptr
    const char *host;  // the configured listening address
} AccessControl;

// Reads only the headers of `request`. On false, it has written `rejection`.
bool check_access(const AccessControl *access_control, const Request *request, bool is_public_route,
                  Response *rejection);
