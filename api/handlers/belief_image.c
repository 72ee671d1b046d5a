// GET /v1/beliefs/{id}/image.png
#include "api/base/numeric.h"
#include "api/handlers/handlers.h"
#include "api/image/canvas.h"
#include "api/repository/beliefs.h"

constexpr Colour PARTICLE_COLOUR = {0, 114, 178};
constexpr Colour WHITE = {255, 255, 255};
constexpr Colour STATUS_COLOURS[] = {[RELOCD_LOCALIZED] = {0, 158, 115},
                                     [RELOCD_AMBIGUOUS] = {230, 159, 0},
                                     [RELOCD_LOST] = {213, 94, 0}};

constexpr int MIN_SIDE_PIXELS = 800;
constexpr int ARROW_LENGTH_PIXELS = 24;
constexpr double PARTICLE_RADIUS_PIXELS = 1.5;
constexpr double ARROW_RADIUS_PIXELS = 1.2;
constexpr double POSE_RADIUS_PIXELS = 3;

static void draw_particles(Canvas *canvas, const relocd_particles *particles) {
    double max_log_weight = -INFINITY;
    for (size_t i = 0; i < particles->count; i++)
        max_log_weight = MAX(max_log_weight, particles->log_weights[i]);
    for (size_t i = 0; i < particles->count; i++) {
        const relocd_point at = {particles->poses[i].x, particles->poses[i].y};
        const double weight = exp(particles->log_weights[i] - max_log_weight);
        if (weight > 0)
            canvas_draw_dot(canvas, at, PARTICLE_RADIUS_PIXELS, PARTICLE_COLOUR,
                            0.15 + 0.65 * weight);
    }
}

static void draw_pose(Canvas *canvas, relocd_pose pose, Colour colour) {
    canvas_draw_dot(canvas, (relocd_point){pose.x, pose.y}, POSE_RADIUS_PIXELS + 1, WHITE, 0.8);
    for (int step = 0; step <= ARROW_LENGTH_PIXELS; step++)
        canvas_draw_dot(canvas, transform_point(pose, (relocd_point){step * canvas->resolution, 0}),
                        step == 0 ? POSE_RADIUS_PIXELS : ARROW_RADIUS_PIXELS, colour, 1);
}

static relocd_bounds compute_bounds(const relocd_particles *particles) {
    relocd_bounds bounds = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    for (size_t i = 0; i < particles->count; i++)
        expand_bounds(&bounds, (relocd_point){particles->poses[i].x, particles->poses[i].y});
    return bounds;
}

void handle_belief_image(RequestContext *context) {
    CanvasConfig config = read_canvas_config(context);
    StoredBelief stored = {};
    const relocd_map *map = load_belief_with_map(context, &stored);
    const relocd_particles particles =
        map ? relocd_belief_get_particles(stored.belief) : (relocd_particles){};
    const relocd_bounds bounds = compute_bounds(&particles);
    config.min_side = MIN_SIDE_PIXELS;
    config.extra_bounds = &bounds;
    Canvas canvas;
    if (map && canvas_draw_map(context, map, &config, &canvas)) {
        draw_particles(&canvas, &particles);
        const relocd_belief_summary *summary = relocd_belief_get_summary(stored.belief);
        draw_pose(&canvas, summary->hypotheses[0].pose, STATUS_COLOURS[summary->status]);
        canvas_respond(context, &canvas);
    }
    stored_belief_free(&stored);
}
