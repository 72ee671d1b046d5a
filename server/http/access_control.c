#include "server/http/access_control.h"

#include "server/http/socket.h"

#include <stdio.h>
#include <string.h>

// The running time depends only on the length of `presented`.
static bool is_token(const char *presented, const char *token) {
    const size_t presented_size = strlen(presented), token_size = strlen(token);
    volatile size_t difference = presented_size ^ token_size;
    for (size_t i = 0; i < presented_size; i++)
        difference |= (unsigned char)(presented[i] ^ token[i % token_size]);
    return difference == 0;
}

static bool has_bearer_token(const char *authorization, const char *token) {
    static const char scheme[] = "Bearer ";
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return false;
    const char *presented = authorization + strlen(scheme);
    return is_token(presented + strspn(presented, " "), token);
}

// Prevents DNS rebinding: a page can resolve its name to 127.0.0.1, but cannot change its Host.
static bool is_local_host(const char *host, const char *own_name) {
    char name[256];
    const bool bracketed = *host == '[';
    host += bracketed;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(host, bracketed ? "]" : ":"), host);
    return strcasecmp(name, "localhost") == 0 || strcasecmp(name, own_name) == 0 ||
           socket_is_loopback(name);
}

static bool is_own_origin(const char *origin, const char *host) {
    const char *separator = strstr(origin, "://");
    return host && separator && strcasecmp(separator + strlen("://"), host) == 0;
}

static bool is_cross_origin(const Request *request, const char *host, bool is_public_route) {
    const char *origin = request->header(request->user_data, "Origin");
    if (origin)
        return !is_own_origin(origin, host);
    // Images and links carry no Origin. A link to the console is harmless.
    const char *site = request->header(request->user_data, "Sec-Fetch-Site");
    return site && !is_public_route && strcmp(site, "same-origin") != 0 &&
           strcmp(site, "none") != 0;
}

bool check_access(const AccessControl *access_control, const Request *request, bool is_public_route,
                  Response *rejection) {
    if (access_control->token) {
        if (is_public_route ||
            has_bearer_token(request->header(request->user_data, "Authorization"),
                             access_control->token))
            return true;
        api_write_problem(
            rejection, 401, "unauthorized",
            "The token is missing or wrong. Send the header Authorization: Bearer TOKEN.");
        return false;
    }
    const char *host = request->header(request->user_data, "Host");
    if (host && !is_local_host(host, access_control->host)) {
        api_write_problem(rejection, 403, "forbidden_host",
                          "Without a token, the service answers only to localhost and loopback "
                          "addresses. Use one of those, or start it with RELOCD_TOKEN set.");
        return false;
    }
    if (is_cross_origin(request, host, is_public_route)) {
        api_write_problem(
            rejection, 403, "forbidden_origin",
            "Pages from other origins may not use the service. Call it from a backend.");
        return false;
    }
    return true;
}
