// The residual of a beam is its measured minus its cast range, with the beams and the loss of the
// likelihood field.
//
// A beam with the right range ends near a wall, so the likelihood field bounds this model and
// serves as its `evaluate` part. The penalty is the cost of the beams beyond that of their
// endpoints. It is computed once per leaf of the lattice, at its centre, so it lowers the bound
// there exactly.
#include "core/model/beam.h"

#include "core/map/ray_cast.h"
#include "core/model/field_terms.h"
#include "core/model/likelihood_field.h"
#include "core/model/penalty_cache.h"

// An unmapped obstacle explains a short beam but not a long one, whose miss costs this much more.
constexpr float LONG_BEAM_COST_FACTOR = 1.5F;
constexpr double MAX_OVERSHOOT_NATS = 50; // limits how far a ray is cast beyond its endpoint

typedef struct {
    Factor field;
    PenaltyCache cache;
} BeamModel;

// In the distance field's coordinates.
typedef struct {
    Point origin, direction, end;
    double range;
} Beam;

static Beam transform_ray(const DistanceField *distance_field, Pose local, Point heading,
                          const Ray *ray) {
    const double scale = distance_field->cells_per_metre;
    const Point offset = rotate_point(ray->origin, heading);
    Beam beam = {.origin = {local.x + offset.x * scale, local.y + offset.y * scale},
                 .direction = rotate_point(ray->direction, heading),
                 .range = ray->range * scale};
    beam.end = (Point){beam.origin.x + beam.range * beam.direction.x,
                       beam.origin.y + beam.range * beam.direction.y};
    return beam;
}

// Returns how far `beam` ends beyond the first wall or, if negative, before it, down to
// -`max_overshoot`.
static double compute_range_error(const DistanceField *distance_field, const Beam *beam,
                                  double max_overshoot) {
    const Interval wall =
        cast_ray(distance_field, beam->origin, beam->direction, beam->range + max_overshoot);
    return beam->range - clamp(beam->range, wall.low, wall.high);
}

static double cast_beams(const FieldTerms *terms, Pose local) {
    const DistanceField *distance_field = terms->distance_field;
    const Point heading = compute_direction(local.theta);
    ChainCosts beam_costs = chain_costs_start();
    ChainCosts endpoint_costs = chain_costs_start();
    for (size_t i = 0; i < terms->scored_rays->count; i++) {
        RobustLoss loss = terms->items[terms->disc_count + i].loss;
        const Beam beam =
            transform_ray(distance_field, local, heading, &terms->scored_rays->items[i]);
        const double distance = distance_field_sample(distance_field, beam.end).distance;
        endpoint_costs = chain_costs_add(endpoint_costs, loss, (float)distance);
        const double error = compute_range_error(
            distance_field, &beam,
            robust_loss_invert(loss, min_double(robust_loss_get_cap(loss), MAX_OVERSHOOT_NATS)));
        loss.miss_cost *= error > 0 ? LONG_BEAM_COST_FACTOR : 1;
        // The field measures to cell centres, so at the face of a wall its residual is the larger.
        beam_costs = chain_costs_add(beam_costs, loss, (float)max_double(fabs(error), distance));
    }
    return max_double(chain_costs_get_total(beam_costs) - chain_costs_get_total(endpoint_costs), 0);
}

static double compute_penalty(void *state, const Box *box, bool *is_uniform) {
    BeamModel *model = state;
    const Lattice *lattice = model->field.lattice;
    const LatticeIndex leaf = lattice_find_index(lattice, 0, box, is_uniform);
    float *penalty = penalty_cache_find(&model->cache, leaf);
    if (isnan(*penalty))
        *penalty =
            (float)cast_beams(model->field.field_terms, lattice_get_centre(lattice, 0, leaf));
    return *penalty;
}

static void merge_cache(void *state, const void *other_state) {
    BeamModel *model = state;
    const BeamModel *other = other_state;
    penalty_cache_merge(&model->cache, &other->cache);
}

static void classify(const void *state, Pose pose, const size_t *indices, size_t count,
                     Classification *classifications) {
    const BeamModel *model = state;
    const FieldTerms *terms = model->field.field_terms;
    const DistanceField *distance_field = terms->distance_field;
    const Pose local = distance_field_to_local(distance_field, pose);
    const Point heading = compute_direction(local.theta);
    for (size_t i = 0; i < count; i++) {
        const Ray *ray = &terms->rays->items[indices[i]];
        const double max_error =
            field_terms_get_inlier_distance(terms, ray) * distance_field->cells_per_metre;
        const Beam beam = transform_ray(distance_field, local, heading, ray);
        const double error = compute_range_error(distance_field, &beam, 2 * max_error);
        MeasurementClass class =
            error > max_error ? RELOCD_MEASUREMENT_THROUGH_WALL : RELOCD_MEASUREMENT_EXPLAINED;
        if (error < -max_error)
            class = distance_field_get_cell(distance_field, beam.end) == RELOCD_CELL_FREE
                        ? RELOCD_MEASUREMENT_BLOCKED
                        : RELOCD_MEASUREMENT_UNMAPPED;
        classifications[i] = (Classification){ray->index, class};
    }
}

static void evaluate(const void *state, const Pose *poses, size_t count, double *log_likelihoods) {
    const BeamModel *model = state;
    model->field.methods->evaluate(model->field.state, poses, count, log_likelihoods);
}

static void bound(const void *state, Box *boxes, size_t count) {
    const BeamModel *model = state;
    model->field.methods->bound(model->field.state, boxes, count);
}

// A cast range is discontinuous at every corner, so poses are refined on the smooth field.
static void linearize(const void *state, Pose pose, size_t max_count, NormalEquations *sum) {
    const BeamModel *model = state;
    model->field.methods->linearize(model->field.state, pose, max_count, sum);
}

static void destroy(void *state) {
    BeamModel *model = state;
    factor_free(&model->field);
    penalty_cache_free(&model->cache);
    memory_free(model);
}

static const FactorMethods METHODS = {.evaluate = evaluate,
                                      .bound = bound,
                                      .linearize = linearize,
                                      .classify = classify,
                                      .destroy = destroy,
                                      .compute_penalty = compute_penalty,
                                      .merge_cache = merge_cache};

Status beam_factor_create(const FactorConfig *config, Factor *factor) {
    BeamModel *model = context_allocate_zeroed(config->context, 1, sizeof *model);
    if (!model)
        return RELOCD_OUT_OF_MEMORY;
    const Status status = likelihood_field_create(config, &model->field);
    *factor = model->field;
    factor->methods = &METHODS;
    factor->state = model;
    return status == RELOCD_OK ? penalty_cache_init(config->context, &model->cache) : status;
}
