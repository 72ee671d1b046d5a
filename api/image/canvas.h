// An RGB image of a map, with drawing in map coordinates and PNG output.
#pragma once

#include "api/request/context.h"
#include "core/relocd.h"

typedef struct {
    uint8_t red, green, blue;
} Colour;

typedef struct {
    int width, height;
    double resolution;  // metres per pixel
    relocd_pose origin; // the bottom left corner; rows run along its x axis, as a grid's do
    Colour *pixels;     // top row first
} Canvas;

typedef struct {
    int max_side; // pixels; a larger grid is downscaled by an integer factor
    int min_side; // a smaller grid is upscaled by an integer factor, within max_side
    const relocd_bounds *extra_bounds; // optional: an area to include on a landmark map
} CanvasConfig;

// Takes max_side from the query's `size`, 2048 by default.
CanvasConfig read_canvas_config(RequestContext *context);

// The pixels are valid until the request ends. Returns false after any problem.
bool canvas_draw_map(RequestContext *context, const relocd_map *map, const CanvasConfig *config,
                     Canvas *canvas);

// Returns the centre of a pixel in the map frame.
relocd_point canvas_get_pixel_centre(const Canvas *canvas, int column, int row);

// Drawing is clipped to the canvas. `opacity` is from 0 to 1, and `radius` is in pixels.
void canvas_blend(Canvas *canvas, int column, int row, Colour colour, double opacity);
void canvas_draw_dot(Canvas *canvas, relocd_point at, double radius, Colour colour, double opacity);

// Writes the PNG as the response, with the Image-Origin and Image-Resolution headers.
void canvas_respond(RequestContext *context, const Canvas *canvas);
