// Three kinds of evidence: beams should end on walls, no wall should stand in space that the scan
// observed to be free, and no beam should pass through a wall. docs/model.md has the equations.
#include "core/model/likelihood_field.h"

#include "core/model/endpoint_chain.h"
#include "core/model/field_terms.h"
#include "core/model/free_space.h"
#include "core/model/ray_penalty.h"

// Points and observations are independent features. A miss costs more where they are few.
static const Interval FEATURE_MISS_COST_NATS = {1, 4};
constexpr double FEATURE_OFF_MAP_FRACTION = 0.33; // of the cost of missing them all
// A wall may reach this far into a free-space disc at no cost.
constexpr double DISC_MARGIN_METRES = 0.15;
// Within this distance of the robot, the map's error shrinks in proportion.
constexpr double MAP_ERROR_RANGE_METRES = 4;
constexpr double MAX_SHARP_MODE_SIGMAS = 2; // the spread of a mode whose covariance is calibrated
constexpr double CORRELATED_ENDPOINT_COUNT = 2; // that in effect share one error
// Of the mean range. Coarser heading bins search slightly faster.
constexpr double ROTATION_RADIUS_FRACTION = 0.85;

typedef struct {
    Isa isa;
    Rays rays;        // every return
    Rays scored_rays; // those that have a term
    FieldTerms terms;
    Lattice lattice;
    bool has_ray_penalty; // only for scans: points need not have been seen from the robot
    RayPenalty ray_penalty;
} LikelihoodField;

// Returns the term of a point on a wall. Its hit costs `weight` * residual^2 / (2 `sigma`^2).
static FieldTerm make_term(const FieldTerms *terms, Point point, double sigma, double weight) {
    const double scale = terms->distance_field->cells_per_metre;
    return (FieldTerm){.x = (float)(point.x * scale),
                       .y = (float)(point.y * scale),
                       .range = (float)(sqrt(square(point.x) + square(point.y)) * scale),
                       .sign = 1,
                       .loss.steepness = (float)(weight / 2 / square(sigma * scale))};
}

static void add_disc_terms(FieldTerms *terms, const FreeSpaceDiscs *discs, double miss_cost) {
    for (const FreeSpaceDisc *disc = discs->items; disc < discs->items + discs->count; disc++) {
        FieldTerm term = make_term(terms, disc->centre, terms->sigma, miss_cost);
        term.sign = -1;
        term.offset =
            (float)((disc->radius - DISC_MARGIN_METRES) * terms->distance_field->cells_per_metre);
        term.loss.miss_cost = (float)miss_cost;
        terms->items[terms->count++] = term;
    }
    terms->disc_count = terms->count;
}

// Appends the term of the next scored ray. Only the steepness of `loss` is ignored.
static void add_endpoint_term(LikelihoodField *field, double weight, RobustLoss loss) {
    FieldTerms *terms = &field->terms;
    const Ray *ray = &field->scored_rays.items[terms->count - terms->disc_count];
    const double sigma = field_terms_get_sigma(terms, ray);
    FieldTerm term = make_term(terms, ray->end, sigma, weight);
    loss.steepness = term.loss.steepness;
    term.loss = loss;
    terms->items[terms->count++] = term;
    terms->log_peak -= weight * log(sqrt(TAU) * sigma);

    const float count = (float)field->scored_rays.count;
    field->terms.mean_weight += weight / count;
    terms->mean_loss.steepness += loss.steepness / count;
    terms->mean_loss.miss_cost += loss.miss_cost / count;
    terms->mean_loss.onset_cost += loss.onset_cost / count;
}

static OffMapCosts add_chain_terms(LikelihoodField *field, const FactorConfig *config) {
    const ScanModel *model = get_scan_model(config->context);
    FieldTerms *terms = &field->terms;
    Rays *endpoints = &field->scored_rays;
    order_endpoints(endpoints);
    const double weight_scale = weigh_endpoints(model, endpoints);
    for (size_t i = 0; i < endpoints->count; i++) {
        const double weight = endpoints->items[i].weight;
        // The edge of a foreground segment is where a run of misses is expected to start.
        const double onset_cost = endpoints->items[i].is_foreground ? 0 : model->onset_cost;
        add_endpoint_term(
            field, weight,
            (RobustLoss){.miss_cost = (float)weight, .onset_cost = (float)onset_cost});
        terms->map_error_cost +=
            model->map_error_fraction * weight *
            min_double(ray_get_distance(&endpoints->items[i]) / MAP_ERROR_RANGE_METRES, 1);
    }
    terms->map_error_discount = max_double(1 - model->map_error_slope, 0);
    return compute_off_map_costs(
        model, &field->rays, endpoints, weight_scale,
        max_double(config->options.near_wall_fraction, terms->distance_field->near_wall_fraction));
}

static OffMapCosts add_independent_terms(LikelihoodField *field, const FactorConfig *config) {
    const double count = (double)field->scored_rays.count;
    const double miss_cost = isnan(config->model.outlier)
                                 ? clamp(DEFAULT_ENDPOINT_COUNT / 2.0 / count,
                                         FEATURE_MISS_COST_NATS.low, FEATURE_MISS_COST_NATS.high)
                                 : -log(config->model.outlier);
    for (size_t i = 0; i < field->scored_rays.count; i++)
        add_endpoint_term(field, 1, (RobustLoss){.miss_cost = (float)miss_cost});
    const double all_missed = count * min_double(miss_cost, FEATURE_MISS_COST_NATS.high);
    return (OffMapCosts){FEATURE_OFF_MAP_FRACTION * all_missed, all_missed};
}

static Status select_rays(LikelihoodField *field, const FactorConfig *config) {
    const Context *context = config->context;
    const size_t max_count = config->options.max_endpoint_count;
    const Status status = rays_from_perception(context, &config->perception, &field->rays);
    if (status != RELOCD_OK)
        return status;
    if (config->perception.scan_count > 0)
        return select_scan_endpoints(context, &field->rays, max_count, &field->scored_rays);
    return field->rays.count <= max_count
               ? rays_from_distinct_measurements(context, &config->perception, &field->scored_rays)
               : rays_select_farthest(context, &field->rays, max_count, field->terms.sigma, nullptr,
                                      &field->scored_rays);
}

static void set_noise_scale(FieldTerms *terms, const FactorConfig *config) {
    const ScanModel *scan_model = get_scan_model(config->context);
    const double resolution =
        max_double(config->options.resolution, terms->distance_field->grid.resolution);
    const double default_sigma = max_double(scan_model->sigma, MIN_SIGMA_CELLS * resolution);
    terms->sigma = get_parameter_or(config->model.sigma,
                                    get_parameter_or(config->model.sigma_range, default_sigma));
    // The growth models an angular error, which does not depend on the resolution.
    terms->sigma_growth = isnan(config->model.sigma)
                              ? scan_model->sigma_growth * scan_model->sigma /
                                    max_double(terms->sigma, scan_model->sigma)
                              : 0;
}

static double compute_mean_range(const Rays *rays) {
    double sum = 0;
    for (size_t i = 0; i < rays->count; i++)
        sum += ray_get_distance(&rays->items[i]);
    return sum / (double)rays->count;
}

static Status initialize_field(const FactorConfig *config, LikelihoodField *field,
                               LikelihoodTraits *traits) {
    const Context *context = config->context;
    const ScanModel *model = get_scan_model(context);
    FieldTerms *terms = &field->terms;
    set_noise_scale(terms, config);
    Status status = select_rays(field, config);
    if (status != RELOCD_OK)
        return status;
    traits->rotation_radius =
        ROTATION_RADIUS_FRACTION * compute_mean_range(&field->scored_rays) + terms->sigma;
    field->lattice = lattice_make(terms->distance_field, traits->rotation_radius);

    FreeSpaceDiscs discs = {};
    field->has_ray_penalty = config->perception.scan_count > 0;
    if (field->has_ray_penalty)
        status = ray_penalty_init(context, &field->ray_penalty, &field->lattice,
                                  &field->scored_rays, model->crossing_cost);
    if (field->has_ray_penalty && status == RELOCD_OK)
        status = find_free_space_discs(context, &field->rays, &discs);
    terms->items =
        context_allocate(context, field->scored_rays.count + discs.count, sizeof(FieldTerm));
    if (status != RELOCD_OK || !terms->items)
        return RELOCD_OUT_OF_MEMORY;

    add_disc_terms(terms, &discs, model->free_space_cost);
    const OffMapCosts costs = field->has_ray_penalty && isnan(config->model.outlier)
                                  ? add_chain_terms(field, config)
                                  : add_independent_terms(field, config);
    traits->log_peak = field_terms_get_log_likelihood(terms, 0);
    traits->log_poor_fit = field_terms_get_log_likelihood(terms, costs.poor_fit);
    traits->log_off_map = max_double(traits->log_poor_fit - log(BUILDING_VOLUME / MODE_VOLUME),
                                     terms->log_peak - costs.all_missed);
    return RELOCD_OK;
}

static void destroy(void *state) {
    LikelihoodField *field = state;
    ray_penalty_free(&field->ray_penalty);
    memory_free(field->terms.items);
    memory_free(field->scored_rays.items);
    memory_free(field->rays.items);
    memory_free(field);
}

static void evaluate(const void *state, const Pose *poses, size_t count, double *log_likelihoods) {
    const LikelihoodField *field = state;
    KERNEL_CALL(field->isa, field_terms_evaluate, &field->terms, poses, count, log_likelihoods);
}

static void bound(const void *state, Box *boxes, size_t count) {
    const LikelihoodField *field = state;
    KERNEL_CALL(field->isa, field_terms_bound, &field->terms, boxes, count);
}

static double compute_penalty(void *state, const Box *box, bool *is_uniform) {
    LikelihoodField *field = state;
    return field->has_ray_penalty ? ray_penalty_compute(&field->ray_penalty, box, is_uniform) : 0;
}

static void merge_cache(void *state, const void *other_state) {
    LikelihoodField *field = state;
    const LikelihoodField *other = other_state;
    penalty_cache_merge(&field->ray_penalty.cache, &other->ray_penalty.cache);
}

// Returns the point at `offset` from `pose` along the map's axes, in the field's coordinates.
static Point to_local_point(const DistanceField *distance_field, Pose pose, Point offset) {
    const Pose local =
        distance_field_to_local(distance_field, (Pose){pose.x + offset.x, pose.y + offset.y, 0});
    return (Point){local.x, local.y};
}

// In metres.
static double get_residual_at(const DistanceField *distance_field, Point local) {
    return distance_field_sample(distance_field, local).distance * distance_field->grid.resolution;
}

static void classify(const void *state, Pose pose, const size_t *indices, size_t count,
                     Classification *classifications) {
    const LikelihoodField *field = state;
    const DistanceField *distance_field = field->terms.distance_field;
    const Point heading = compute_direction(pose.theta);
    Ray rays[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        const Ray ray = rays[i] = field->rays.items[indices[i]];
        const Point end = to_local_point(distance_field, pose, rotate_point(ray.end, heading));
        MeasurementClass class = RELOCD_MEASUREMENT_EXPLAINED;
        if (get_residual_at(distance_field, end) >
            field_terms_get_inlier_distance(&field->terms, &ray))
            class = distance_field_get_cell(distance_field, end) == RELOCD_CELL_FREE
                        ? RELOCD_MEASUREMENT_BLOCKED
                        : RELOCD_MEASUREMENT_UNMAPPED;
        classifications[i] = (Classification){ray.index, class};
    }
    if (field->has_ray_penalty && count > 0)
        ray_penalty_classify(&field->ray_penalty, pose, rays, count, classifications);
}

static void linearize(const void *state, Pose pose, size_t max_count, NormalEquations *sum) {
    const LikelihoodField *field = state;
    const RaySubset subset = rays_select_evenly(&field->rays, &field->scored_rays, max_count);
    KERNEL_CALL(field->isa, field_terms_linearize, &field->terms, &subset, pose, sum);
}

// The default sigma is wide, so that a distorted map still matches. Where the residuals are
// smaller, a refined pose is that much more precise than the posterior's spread. This applies only
// to a single sharp mode under the default sigma.
static void calibrate_covariance(const void *state, Pose pose, Covariance *covariance) {
    const LikelihoodField *field = state;
    if (field->terms.sigma_growth == 0 || covariance->at[0][0] + covariance->at[1][1] >
                                              square(MAX_SHARP_MODE_SIGMAS * field->terms.sigma))
        return;
    const DistanceField *distance_field = field->terms.distance_field;
    const Point heading = compute_direction(pose.theta);
    // The position of a wall within its cell is unknown, however small the residuals are.
    const double quantization_variance = square(distance_field->grid.resolution) / 12;
    double observed_variance = 0;
    double assumed_variance = 0;
    for (size_t i = 0; i < field->scored_rays.count; i++) {
        const Ray *ray = &field->scored_rays.items[i];
        const double residual = get_residual_at(
            distance_field, to_local_point(distance_field, pose, rotate_point(ray->end, heading)));
        if (residual <= field_terms_get_inlier_distance(&field->terms, ray)) {
            observed_variance += square(residual) + quantization_variance;
            assumed_variance +=
                square(field_terms_get_sigma(&field->terms, ray)) / field->terms.mean_weight;
        }
    }
    const double factor =
        assumed_variance > 0
            ? min_double(CORRELATED_ENDPOINT_COUNT * observed_variance / assumed_variance, 1)
            : 1;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            covariance->at[row][column] *= factor;
    // All endpoints on a grid-aligned wall share its quantization error, and two walls average it.
    covariance->at[0][0] += quantization_variance / 2;
    covariance->at[1][1] += quantization_variance / 2;
}

static const FactorMethods METHODS = {.evaluate = evaluate,
                                      .bound = bound,
                                      .linearize = linearize,
                                      .classify = classify,
                                      .destroy = destroy,
                                      .compute_penalty = compute_penalty,
                                      .merge_cache = merge_cache,
                                      .calibrate_covariance = calibrate_covariance};

Status likelihood_field_create(const FactorConfig *config, Factor *factor) {
    LikelihoodField *field = context_allocate_zeroed(config->context, 1, sizeof *field);
    if (!field)
        return RELOCD_OUT_OF_MEMORY;
    field->isa = config->context->isa;
    field->terms.distance_field = &config->map->grid_layer->distance_field;
    *factor = (Factor){.methods = &METHODS,
                       .state = field,
                       .field_terms = &field->terms,
                       .lattice = &field->lattice};
    const Status status = initialize_field(config, field, &factor->traits);
    factor->valid_count = field->rays.count;
    field->terms.rays = &field->rays;
    field->terms.scored_rays = &field->scored_rays;
    return status;
}
