#include "api/request/problem_response.h"

#include "api/json/write.h"

static const char *get_status_title(unsigned status) {
    static const struct {
        unsigned status;
        const char *title;
    } titles[] = {
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {408, "Request Timeout"},
        {409, "Conflict"},
        {412, "Precondition Failed"},
        {413, "Content Too Large"},
        {422, "Unprocessable Content"},
        {500, "Internal Server Error"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++)
        if (titles[i].status == status)
            return titles[i].title;
    return "Error";
}

void problem_respond(const Problem *problem, Response *response) {
    static const char type[] = "application/problem+json";
    static const char out_of_memory_body[] =
        "{\"type\":\"about:blank\",\"title\":\"Service Unavailable\",\"status\":503,"
        "\"code\":\"out_of_memory\",\"detail\":\"" OUT_OF_MEMORY_DETAIL "\",\"pointer\":\"\"}";
    Buffer out = {};
    json_begin_object(&out, nullptr);
    json_write_string(&out, "type", "about:blank");
    json_write_string(&out, "title", get_status_title(problem->error.status));
    json_write_integer(&out, "status", problem->error.status);
    json_write_string(&out, "code", problem->error.code);
    json_write_string(&out, "detail", problem->detail);
    json_write_string(&out, "pointer", problem->pointer);
    json_end_object(&out);

    response->status = out.failed ? 503 : problem->error.status;
    if (out.failed)
        response_set_static_body(response, type, out_of_memory_body, sizeof out_of_memory_body - 1);
    else
        response_move_body(response, type, &out);
    buffer_free(&out);
    if (response->status == 503)
        response_add_header(response, "Retry-After", "1");
}
