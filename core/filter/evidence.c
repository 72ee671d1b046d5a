#include "core/filter/evidence.h"

#include "core/estimate/gauss_newton.h"
#include "core/model/landmark.h"
#include "core/model/likelihood_field.h"
#include "core/model/scan_model.h"

#include <string.h>

// A residual up to this many of the sensor model's standard deviations is a hit, and one twice as
// large is a miss. So map errors of a few centimetres are no evidence between twins.
constexpr double HIT_SIGMAS = 1.2;
// The error of the window's frame, per metre travelled since a patch was observed: a constant, and
// a part for each metre from the robot to the patch.
constexpr double SIGMA_PER_METRE = 0.01;
constexpr double SIGMA_PER_SQUARE_METRE = 0.001;
constexpr double OBJECT_WEIGHT = 0.4;

// A ray through a wall adds this many misses. Within the given distance of an earlier one, it is
// through the same opening, such as a door, and its whole cost counts only in part.
constexpr double CROSSING_WEIGHT = 0.5;
constexpr double OPENING_RADIUS_METRES = 0.8;
constexpr double REPEATED_OPENING_WEIGHT = 0.6;
constexpr double CROSSING_TOLERANCE_RADIANS = 0.04; // for rays that graze a wall

// A miss costs this many nats divided by the rate of misses at the best pose, within limits. They
// are low, because the misses of neighbouring patches have one cause.
constexpr double MISS_COST_SCALE_NATS = 0.09;
constexpr double MIN_MISS_COST_NATS = 0.7;
constexpr double MAX_MISS_COST_NATS = 2;
// A beta prior on that rate, and the number of patches over which it is averaged.
constexpr double PRIOR_HIT_COUNT = 8;
constexpr double PRIOR_MISS_COUNT = 2;
constexpr double MISS_RATE_PATCH_COUNT = 400;

static Ray make_patch_ray(const Window *window, const Patch *patch, Pose inverse, Point heading) {
    const Point end = rotate_point(patch_get_endpoint(patch), heading);
    const Point origin = rotate_point(
        (Point){patch->origin_x / PATCH_UNITS_PER_METRE, patch->origin_y / PATCH_UNITS_PER_METRE},
        heading);
    Ray ray = {.origin = {inverse.x + origin.x, inverse.y + origin.y},
               .end = {inverse.x + end.x, inverse.y + end.y},
               .range = sqrt(square(end.x - origin.x) + square(end.y - origin.y)) + 1e-9,
               .weight = patch->type == RELOCD_PATCH_OBJECT ? OBJECT_WEIGHT : 1};
    ray.direction = (Point){(end.x - origin.x) / ray.range, (end.y - origin.y) / ray.range};
    ray.extra_sigma = window_get_age(window, patch) *
                      (SIGMA_PER_METRE + SIGMA_PER_SQUARE_METRE * ray_get_distance(&ray));
    return ray;
}

static void add_surface(Evidence *evidence, const EvidenceConfig *config, const Ray *ray) {
    const ScanModel *model = get_scan_model(config->context);
    const double resolution = config->map->grid_layer->grid.resolution;
    const double sigma = get_parameter_or(
        config->model->sigma, max_double(model->sigma * (1 + model->sigma_growth * ray->range),
                                         MIN_SIGMA_CELLS * resolution));
    evidence->tolerances[evidence->surfaces.count] =
        HIT_SIGMAS * sqrt(square(sigma) + square(ray->extra_sigma));
    evidence->surfaces.items[evidence->surfaces.count++] = *ray;
}

Status evidence_init(Evidence *evidence, const EvidenceConfig *config, const Patches *patches) {
    const Context *context = config->context;
    const size_t count = patches->count;
    *evidence = (Evidence){.surfaces.items = context_allocate(context, count, sizeof(Ray)),
                           .tolerances = context_allocate(context, count, sizeof(double)),
                           .points = context_allocate(context, count, sizeof(Point)),
                           .observations = context_allocate(context, count, sizeof(Observation))};
    if (!evidence->surfaces.items || !evidence->tolerances || !evidence->points ||
        !evidence->observations)
        return RELOCD_OUT_OF_MEMORY;
    Perception *features = &evidence->features;
    *features = (Perception){.points = evidence->points, .observations = evidence->observations};
    if (config->map->grid_layer)
        evidence->march =
            ray_march_make(&config->map->grid_layer->distance_field, CROSSING_TOLERANCE_RADIANS);

    ModelConfig model = *config->model;
    model.type = RELOCD_MODEL_LIKELIHOOD_FIELD;
    const Pose inverse = window_get_inverse_pose(config->window);
    const Point heading = compute_direction(inverse.theta);
    for (const Patch *patch = patches->items; patch < patches->items + count; patch++) {
        const Ray ray = make_patch_ray(config->window, patch, inverse, heading);
        const bool is_from_scan = patch->type <= RELOCD_PATCH_OBJECT;
        if (is_from_scan && config->map->grid_layer)
            add_surface(evidence, config, &ray);
        else if (patch->type < RELOCD_PATCH_OBSERVATION)
            evidence->points[features->point_count++] = ray.end;
        else
            evidence->observations[features->observation_count++] =
                (Observation){.range = max_double(ray_get_distance(&ray), 1e-6),
                              .bearing = atan2(ray.end.y, ray.end.x),
                              .id = patch_get_id(patch, config->map),
                              .position_sigma = ray.extra_sigma};
        if (is_from_scan && !config->map->grid_layer)
            model.outlier = get_parameter_or(model.outlier, SCAN_OUTLIER_PROBABILITY);
    }
    if (evidence->surfaces.count == count)
        return RELOCD_OK;
    return likelihood_create(context, config->map, features, &model, nullptr,
                             &evidence->feature_likelihood);
}

void evidence_free(Evidence *evidence) {
    relocd_likelihood_destroy(evidence->surface_likelihood);
    relocd_likelihood_destroy(evidence->feature_likelihood);
    memory_free(evidence->observations);
    memory_free(evidence->points);
    memory_free(evidence->tolerances);
    memory_free(evidence->surfaces.items);
    *evidence = (Evidence){};
}

Status evidence_enable_refinement(Evidence *evidence, const EvidenceConfig *config) {
    if (evidence->surfaces.count == 0)
        return RELOCD_OK;
    Point *points = evidence->points + evidence->features.point_count;
    for (size_t i = 0; i < evidence->surfaces.count; i++)
        points[i] = evidence->surfaces.items[i].end;
    const Perception perception = {.points = points, .point_count = evidence->surfaces.count};
    const ModelConfig model = relocd_get_default_model_config();
    return likelihood_create(config->context, config->map, &perception, &model, nullptr,
                             &evidence->surface_likelihood);
}

Pose evidence_refine_pose(const Evidence *evidence, const Gaussian *prior) {
    const Likelihood *likelihood =
        evidence->surface_likelihood ? evidence->surface_likelihood : evidence->feature_likelihood;
    return likelihood ? refine_pose(likelihood, prior, prior->mean, DEFAULT_ENDPOINT_COUNT).mean
                      : prior->mean;
}

static Point locate_in_field(const DistanceField *field, Pose local, Point heading, Point point) {
    const Point offset = rotate_point(point, heading);
    return (Point){local.x + offset.x * field->cells_per_metre,
                   local.y + offset.y * field->cells_per_metre};
}

// Returns whether `crossing` is at a new opening, which then replaces the oldest.
static bool remember_opening(const DistanceField *field, Point crossing, Point *openings) {
    for (size_t i = 0; i < RELOCD_OPENING_COUNT; i++)
        if (square(crossing.x - openings[i].x) + square(crossing.y - openings[i].y) <
            square(OPENING_RADIUS_METRES * field->cells_per_metre))
            return false;
    memmove(openings + 1, openings, (RELOCD_OPENING_COUNT - 1) * sizeof *openings);
    openings[0] = crossing;
    return true;
}

// Scores up to RAY_MARCH_BATCH_SIZE surfaces from `first` on. `local` is in the field's
// coordinates.
static void score_surfaces(const Evidence *evidence, Pose local, size_t first, Point *openings,
                           PatchScore *score) {
    const DistanceField *field = evidence->march.distance_field;
    const Point heading = compute_direction(local.theta);
    const Ray *rays = evidence->surfaces.items + first;
    const size_t count = min_size(evidence->surfaces.count - first, RAY_MARCH_BATCH_SIZE);
    Point crossings[RAY_MARCH_BATCH_SIZE];
    const uint64_t crossed =
        ray_march_find_crossings(&evidence->march, local, rays, count, crossings);
    for (size_t i = 0; i < count; i++) {
        const Point end = locate_in_field(field, local, heading, rays[i].end);
        const double residual = distance_field_sample(field, end).distance * field->grid.resolution;
        const double miss = clamp(residual / evidence->tolerances[first + i] - 1, 0, 1);
        double cost = miss;
        if (crossed >> i & 1U)
            cost = (miss + CROSSING_WEIGHT) *
                   (remember_opening(field, crossings[i], openings) ? 1 : REPEATED_OPENING_WEIGHT);
        score->crossing_count += (double)(crossed >> i & 1U);
        score->patch_count += rays[i].weight;
        score->miss_count += rays[i].weight * miss;
        score->cost += rays[i].weight * cost;
    }
}

PatchScore evidence_score_pose(const Evidence *evidence, Pose pose,
                               Point openings[RELOCD_OPENING_COUNT]) {
    PatchScore score = {};
    for (size_t first = 0; first < evidence->surfaces.count; first += RAY_MARCH_BATCH_SIZE)
        score_surfaces(evidence, distance_field_to_local(evidence->march.distance_field, pose),
                       first, openings, &score);
    if (evidence->feature_likelihood)
        relocd_likelihood_evaluate(evidence->feature_likelihood, &pose, 1, &score.log_likelihood);
    score.log_likelihood = max_double(score.log_likelihood, -1e9);
    return score;
}

void window_count_misses(Window *window, PatchScore best) {
    const double decay = exp(-best.patch_count / MISS_RATE_PATCH_COUNT);
    window->hit_count =
        decay * window->hit_count + max_double(best.patch_count - best.miss_count, 0);
    window->miss_count = decay * window->miss_count + best.miss_count;
}

static double get_miss_cost(const Window *window) {
    const double miss_rate =
        (window->miss_count + PRIOR_MISS_COUNT) /
        (window->miss_count + window->hit_count + PRIOR_MISS_COUNT + PRIOR_HIT_COUNT);
    return clamp(MISS_COST_SCALE_NATS / miss_rate, MIN_MISS_COST_NATS, MAX_MISS_COST_NATS);
}

double window_weigh_score(const Window *window, PatchScore score) {
    return score.log_likelihood - get_miss_cost(window) * score.cost;
}
