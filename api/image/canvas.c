#include "api/image/canvas.h"

#include "api/base/numeric.h"
#include "api/base/response.h"

#include <png.h>

// The grey levels of map_server, so that the image can be uploaded again as a map.
constexpr Colour CELL_COLOURS[RELOCD_CELL_STATE_COUNT] = {[RELOCD_CELL_UNKNOWN] = {205, 205, 205},
                                                          [RELOCD_CELL_FREE] = {254, 254, 254},
                                                          [RELOCD_CELL_OCCUPIED] = {0, 0, 0}};

static_assert(sizeof(Colour) == 3, "pixels go to libpng as they are");

CanvasConfig read_canvas_config(RequestContext *context) {
    return (CanvasConfig){.max_side = (int)request_get_query_integer(context, "size", 16,
                                                                     MAX_IMAGE_SIDE_PIXELS, 2048)};
}

static Colour *get_pixel(const Canvas *canvas, int column, int row) {
    return canvas->pixels + (size_t)row * (size_t)canvas->width + (size_t)column;
}

static bool allocate_pixels(RequestContext *context, Canvas *canvas) {
    const size_t count = (size_t)canvas->width * (size_t)canvas->height;
    canvas->pixels = request_allocate(context, count, sizeof *canvas->pixels);
    return canvas->pixels != nullptr;
}

// Returns the maximum in a `side` x `side` block, where occupied > free > unknown.
static uint8_t get_max_cell(const relocd_grid *grid, int left, int bottom, int side) {
    uint8_t max_cell = RELOCD_CELL_UNKNOWN;
    for (int y = bottom; y < bottom + side && y < grid->height; y++) {
        const uint8_t *row = grid->cells + (size_t)y * (size_t)grid->width;
        for (int x = left; x < left + side && x < grid->width; x++)
            max_cell = row[x] > max_cell ? row[x] : max_cell;
    }
    return max_cell;
}

static bool draw_grid(RequestContext *context, const relocd_grid *grid, const CanvasConfig *config,
                      Canvas *canvas) {
    const int side = grid->width > grid->height ? grid->width : grid->height;
    const int downscale = (side + config->max_side - 1) / config->max_side;
    int upscale = 1;
    while (side * upscale < config->min_side && side * (upscale + 1) <= config->max_side)
        upscale++;
    *canvas = (Canvas){.width = (grid->width + downscale - 1) / downscale * upscale,
                       .height = (grid->height + downscale - 1) / downscale * upscale,
                       .resolution = grid->resolution * downscale / upscale,
                       .origin = grid->origin};
    if (!allocate_pixels(context, canvas))
        return false;
    for (int y = 0; y < canvas->height; y++) {
        Colour *row = get_pixel(canvas, 0, canvas->height - 1 - y);
        for (int x = 0; x < canvas->width; x++)
            row[x] = CELL_COLOURS[get_max_cell(grid, x / upscale * downscale,
                                               y / upscale * downscale, downscale)];
    }
    return true;
}

static bool draw_landmarks(RequestContext *context, const relocd_map_info *map,
                           const CanvasConfig *config, Canvas *canvas) {
    relocd_bounds bounds = map->bounds;
    if (config->extra_bounds) {
        expand_bounds(&bounds,
                      (relocd_point){config->extra_bounds->x.low, config->extra_bounds->y.low});
        expand_bounds(&bounds,
                      (relocd_point){config->extra_bounds->x.high, config->extra_bounds->y.high});
    }
    const double span = fmax(get_interval_length(bounds.x), get_interval_length(bounds.y));
    const double margin = fmax(0.05 * span, 1);
    const double side = fmin(config->max_side, 800 + 4 * sqrt((double)map->layers.landmark_count));
    const double resolution = (span + 2 * margin) / floor(side);
    *canvas =
        (Canvas){.width = (int)lround((get_interval_length(bounds.x) + 2 * margin) / resolution),
                 .height = (int)lround((get_interval_length(bounds.y) + 2 * margin) / resolution),
                 .resolution = resolution,
                 .origin = {bounds.x.low - margin, bounds.y.low - margin, 0}};
    if (!allocate_pixels(context, canvas))
        return false;
    for (size_t i = 0; i < (size_t)canvas->width * (size_t)canvas->height; i++)
        canvas->pixels[i] = CELL_COLOURS[RELOCD_CELL_FREE];
    const double radius = clamp(side / sqrt((double)map->layers.landmark_count) / 8, 1, 4);
    for (size_t i = 0; i < map->layers.landmark_count; i++)
        canvas_draw_dot(canvas, map->layers.landmarks[i].position, radius,
                        CELL_COLOURS[RELOCD_CELL_OCCUPIED], 1);
    return true;
}

bool canvas_draw_map(RequestContext *context, const relocd_map *map, const CanvasConfig *config,
                     Canvas *canvas) {
    const relocd_map_info info = relocd_map_get_info(map);
    return info.layers.grid ? draw_grid(context, info.layers.grid, config, canvas)
                            : draw_landmarks(context, &info, config, canvas);
}

relocd_point canvas_get_pixel_centre(const Canvas *canvas, int column, int row) {
    return transform_point(canvas->origin,
                           (relocd_point){(column + 0.5) * canvas->resolution,
                                          (canvas->height - row - 0.5) * canvas->resolution});
}

static uint8_t blend_channel(uint8_t under, uint8_t over, double opacity) {
    return (uint8_t)lrint(under + (over - under) * opacity);
}

void canvas_blend(Canvas *canvas, int column, int row, Colour colour, double opacity) {
    if (column < 0 || column >= canvas->width || row < 0 || row >= canvas->height)
        return;
    Colour *pixel = get_pixel(canvas, column, row);
    *pixel = (Colour){blend_channel(pixel->red, colour.red, opacity),
                      blend_channel(pixel->green, colour.green, opacity),
                      blend_channel(pixel->blue, colour.blue, opacity)};
}

void canvas_draw_dot(Canvas *canvas, relocd_point at, double radius, Colour colour,
                     double opacity) {
    const relocd_pose local =
        relocd_get_relative_pose(canvas->origin, (relocd_pose){at.x, at.y, 0});
    const double x = local.x / canvas->resolution;
    const double y = canvas->height - local.y / canvas->resolution;
    if (!(x > -radius && x < canvas->width + radius && y > -radius && y < canvas->height + radius))
        return;
    for (int row = (int)floor(y - radius); row <= (int)(y + radius); row++) {
        for (int column = (int)floor(x - radius); column <= (int)(x + radius); column++) {
            const double distance = sqrt(square(column + 0.5 - x) + square(row + 0.5 - y));
            canvas_blend(canvas, column, row, colour,
                         opacity * clamp(radius + 0.5 - distance, 0, 1));
        }
    }
}

void canvas_respond(RequestContext *context, const Canvas *canvas) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    // Reserves the worst case. Only the pages that are written become resident.
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    char *destination = buffer_reserve(&context->out, size);
    if (!destination ||
        !png_image_write_to_memory(&image, destination, &size, 0, canvas->pixels, 0, nullptr)) {
        problem_raise_out_of_memory(&context->problem);
        return;
    }
    context->out.size += size;
    context->response->content_type = "image/png";
    response_add_header(context->response, "Image-Origin", "%.6f,%.6f,%.9f", canvas->origin.x,
                        canvas->origin.y, canvas->origin.theta);
    response_add_header(context->response, "Image-Resolution", "%.12g", canvas->resolution);
}
