// GET / and GET /console/{id}
#include "api/base/response.h"
#include "api/handlers/handlers.h"

#include <string.h>

#define HTML "text/html; charset=utf-8"
#define CSS "text/css; charset=utf-8"
#define SCRIPT "text/javascript; charset=utf-8"
#define SVG "image/svg+xml"

static const uint8_t ANSWER_OVERLAY_JS[] = {
#embed "api/console/static/answer-overlay.js"
};
static const uint8_t ANSWER_PANEL_JS[] = {
#embed "api/console/static/answer-panel.js"
};
static const uint8_t API_JS[] = {
#embed "api/console/static/api.js"
};
static const uint8_t BASE_CSS[] = {
#embed "api/console/static/base.css"
};
static const uint8_t CAMERA_JS[] = {
#embed "api/console/static/camera.js"
};
static const uint8_t CURL_JS[] = {
#embed "api/console/static/curl.js"
};
static const uint8_t DEMO_FLEET_JS[] = {
#embed "api/console/static/demo-fleet.js"
};
static const uint8_t DEMO_MAP_JS[] = {
#embed "api/console/static/demo-map.js"
};
static const uint8_t DOM_JS[] = {
#embed "api/console/static/dom.js"
};
static const uint8_t FLEET_JS[] = {
#embed "api/console/static/fleet.js"
};
static const uint8_t FLOOR_JS[] = {
#embed "api/console/static/floor.js"
};
static const uint8_t FORMAT_JS[] = {
#embed "api/console/static/format.js"
};
static const uint8_t GEOMETRY_JS[] = {
#embed "api/console/static/geometry.js"
};
static const uint8_t ICON_SVG[] = {
#embed "api/console/static/icon.svg"
};
static const uint8_t INDEX_HTML[] = {
#embed "api/console/static/index.html"
};
static const uint8_t LOCALIZE_JS[] = {
#embed "api/console/static/localize.js"
};
static const uint8_t MAIN_JS[] = {
#embed "api/console/static/main.js"
};
static const uint8_t MAP_VIEW_JS[] = {
#embed "api/console/static/map-view.js"
};
static const uint8_t METHODS_JS[] = {
#embed "api/console/static/methods.js"
};
static const uint8_t NOTICES_JS[] = {
#embed "api/console/static/notices.js"
};
static const uint8_t PAINTER_JS[] = {
#embed "api/console/static/painter.js"
};
static const uint8_t PERCEPTION_JS[] = {
#embed "api/console/static/perception.js"
};
static const uint8_t REFERENCE_CSS[] = {
#embed "api/console/static/reference.css"
};
static const uint8_t REFERENCE_JS[] = {
#embed "api/console/static/reference.js"
};
static const uint8_t SCHEMA_JS[] = {
#embed "api/console/static/schema.js"
};
static const uint8_t SIMULATOR_JS[] = {
#embed "api/console/static/simulator.js"
};
static const uint8_t TOKEN_JS[] = {
#embed "api/console/static/token.js"
};
static const uint8_t UPLOAD_JS[] = {
#embed "api/console/static/upload.js"
};
static const uint8_t VIEWS_CSS[] = {
#embed "api/console/static/views.css"
};
static const uint8_t WORKSPACE_JS[] = {
#embed "api/console/static/workspace.js"
};

typedef struct {
    const char *name, *content_type;
    const uint8_t *data;
    size_t size;
} StaticFile;

#define BYTES(array) array, sizeof(array)

// Every file in api/console/static.
static const StaticFile FILES[] = {
    {"answer-overlay.js", SCRIPT, BYTES(ANSWER_OVERLAY_JS)},
    {"answer-panel.js", SCRIPT, BYTES(ANSWER_PANEL_JS)},
    {"api.js", SCRIPT, BYTES(API_JS)},
    {"base.css", CSS, BYTES(BASE_CSS)},
    {"camera.js", SCRIPT, BYTES(CAMERA_JS)},
    {"curl.js", SCRIPT, BYTES(CURL_JS)},
    {"demo-fleet.js", SCRIPT, BYTES(DEMO_FLEET_JS)},
    {"demo-map.js", SCRIPT, BYTES(DEMO_MAP_JS)},
    {"dom.js", SCRIPT, BYTES(DOM_JS)},
    {"fleet.js", SCRIPT, BYTES(FLEET_JS)},
    {"floor.js", SCRIPT, BYTES(FLOOR_JS)},
    {"format.js", SCRIPT, BYTES(FORMAT_JS)},
    {"geometry.js", SCRIPT, BYTES(GEOMETRY_JS)},
    {"icon.svg", SVG, BYTES(ICON_SVG)},
    {"index.html", HTML, BYTES(INDEX_HTML)},
    {"localize.js", SCRIPT, BYTES(LOCALIZE_JS)},
    {"main.js", SCRIPT, BYTES(MAIN_JS)},
    {"map-view.js", SCRIPT, BYTES(MAP_VIEW_JS)},
    {"methods.js", SCRIPT, BYTES(METHODS_JS)},
    {"notices.js", SCRIPT, BYTES(NOTICES_JS)},
    {"painter.js", SCRIPT, BYTES(PAINTER_JS)},
    {"perception.js", SCRIPT, BYTES(PERCEPTION_JS)},
    {"reference.css", CSS, BYTES(REFERENCE_CSS)},
    {"reference.js", SCRIPT, BYTES(REFERENCE_JS)},
    {"schema.js", SCRIPT, BYTES(SCHEMA_JS)},
    {"simulator.js", SCRIPT, BYTES(SIMULATOR_JS)},
    {"token.js", SCRIPT, BYTES(TOKEN_JS)},
    {"upload.js", SCRIPT, BYTES(UPLOAD_JS)},
    {"views.css", CSS, BYTES(VIEWS_CSS)},
    {"workspace.js", SCRIPT, BYTES(WORKSPACE_JS)},
};

// Forbids other origins, inline code, and parsing strings as markup.
constexpr char CONTENT_SECURITY_POLICY[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

static void serve_file(RequestContext *context, const char *name) {
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++) {
        if (strcmp(FILES[i].name, name) != 0)
            continue;
        response_set_static_body(context->response, FILES[i].content_type,
                                 (const char *)FILES[i].data, FILES[i].size);
        response_add_header(context->response, "Content-Security-Policy", "%s",
                            CONTENT_SECURITY_POLICY);
        // Prevents a browser from mixing the files of two versions.
        response_add_header(context->response, "Cache-Control", "no-cache");
        return;
    }
    problem_raise(&context->problem, (ErrorCode){404, "unknown_path"}, "",
                  "The console has no file '%s'. It starts at /.", name);
}

void handle_console_page(RequestContext *context) {
    serve_file(context, "index.html");
}

void handle_console_file(RequestContext *context) {
    serve_file(context, context->id);
}
