// Each measurement is a Gaussian error on the landmark that fits it best or, where that is more
// likely, an outlier that is uniform over the sensor's range.
#include "core/model/landmark.h"

#include "core/model/landmark_terms.h"
#include "core/model/scan_preprocessing.h"

constexpr double POINT_SIGMA_METRES = 0.1;
constexpr double RANGE_SIGMA_METRES = 0.2;
constexpr double BEARING_SIGMA_RADIANS = 0.04;
constexpr double OUTLIER_PROBABILITY = 0.01;
constexpr double INLIER_MAHALANOBIS_SQUARED = 9;
// With outliers, the range error has a heavy tail: beyond 1.5 sigmas it is 2.6 times as wide.
constexpr double TAIL_ONSET = 2;
constexpr double TAIL_SLOPE = 0.15;

typedef struct {
    Isa isa;
    const Observation *observations; // nullptr for scans and points
    Rays rays;                       // every valid measurement
    Rays scored_rays;                // those that have a term
    LandmarkTerm prototype;          // the members that all terms share
    LandmarkTerms terms;
} LandmarkModel;

// For a measurement from another instant, whose errors no longer follow its present direction. Its
// peak density is lower, and so is the error at which an outlier is as likely.
static void widen_term(LandmarkTerm *term, double extra_sigma) {
    const LandmarkTerm narrow = *term;
    const double lateral_sigma = term->is_polar ? term->range * term->sigma_bearing : 0;
    term->sigma = hypot(max_double(term->sigma, lateral_sigma), extra_sigma);
    if (term->is_polar)
        term->sigma_bearing =
            max_double(min_double(term->sigma / term->range, 1), narrow.sigma_bearing);
    const double log_ratio =
        log(term->sigma * term->sigma_bearing / (narrow.sigma * narrow.sigma_bearing));
    term->cap = max_double(narrow.cap - 2 * log_ratio, 0);
    term->log_peak -= min_double(log_ratio, narrow.cap / 2);
}

static LandmarkTerm make_term(const LandmarkModel *model, const Ray *ray) {
    const LandmarkIndex *index = model->terms.index;
    LandmarkTerm term = model->prototype;
    term.range = sqrt(square(ray->end.x) + square(ray->end.y));
    term.direction =
        term.range > 0 ? (Point){ray->end.x / term.range, ray->end.y / term.range} : ray->direction;
    if (ray->extra_sigma > 0)
        widen_term(&term, ray->extra_sigma);
    term.gate = landmark_term_get_gate(&term, term.cap);
    const char *id = model->observations ? model->observations[ray->index].id : nullptr;
    term.is_anonymous = !id || !landmark_index_has_ids(index);
    term.candidates =
        term.is_anonymous ? landmark_index_get_all(index) : landmark_index_find_by_id(index, id);
    return term;
}

// Sets the noise and the cap of `term`, for measurements up to `max_range` away. Returns the log
// density of a measurement that is uniform within that range.
static double configure_prototype(LandmarkTerm *term, const FactorConfig *config,
                                  double max_range) {
    const ModelConfig *model = &config->model;
    const Perception *perception = &config->perception;
    term->is_polar = perception->observation_count > 0;
    term->sigma = term->is_polar
                      ? get_parameter_or(model->sigma_range,
                                         get_parameter_or(model->sigma, RANGE_SIGMA_METRES))
                      : get_parameter_or(model->sigma, POINT_SIGMA_METRES);
    term->sigma_bearing = get_parameter_or(model->sigma_bearing, BEARING_SIGMA_RADIANS);
    const double log_normal =
        -log(term->is_polar ? TAU * term->sigma * min_double(term->sigma_bearing, 1)
                            : sqrt(TAU) * term->sigma);

    // The ratio of the peak to the uniform density. The endpoints of a scan lie along lines, so
    // each constrains only one dimension.
    const double span = 2 * max_range + 10 * term->sigma;
    const double log_ratio = perception->point_count > 0
                                 ? 2 * log(span / 2 / term->sigma) - log(2)
                                 : log_normal + log(term->is_polar ? span * TAU : span);
    const double log_uniform = log_normal - log_ratio;
    const double outlier =
        get_parameter_or(model->outlier, perception->scan_count > 0 ? SCAN_OUTLIER_PROBABILITY
                                                                    : OUTLIER_PROBABILITY);
    const double log_outlier = log(outlier) + log_uniform;
    const double log_peak = max_double(log1p(-outlier) + log_normal, log_outlier);
    term->tail_onset = outlier > 0 ? TAIL_ONSET : 0;
    term->tail_slope = outlier > 0 ? TAIL_SLOPE : 1;
    term->density_weight = outlier > 0 ? 1 : 0;
    term->cap = 2 * (log_peak - log_outlier);
    term->log_peak = log_peak;
    return log_uniform;
}

// Other sites have landmarks too. Off the map, a measurement is at least as likely as a random
// match with one of its candidates, if they were uniform over `area`.
static double compute_log_random_match(const LandmarkTerm *term, double area) {
    const double lateral_sigma = term->is_polar ? term->range * term->sigma_bearing : term->sigma;
    const double odds = TAU * term->sigma * lateral_sigma * (double)term->candidates.count / area;
    return term->log_peak + log(odds / (1 + odds));
}

static Status select_rays(const FactorConfig *config, LandmarkModel *model) {
    const Context *context = config->context;
    const Status status = rays_from_perception(context, &config->perception, &model->rays);
    if (status != RELOCD_OK)
        return status;
    return config->perception.scan_count > 0
               ? rays_select_farthest(context, &model->rays, config->options.max_endpoint_count,
                                      POINT_SIGMA_METRES, nullptr, &model->scored_rays)
               : rays_from_distinct_measurements(context, &config->perception, &model->scored_rays);
}

static Status add_terms(const FactorConfig *config, LandmarkModel *model,
                        LikelihoodTraits *traits) {
    const Map *map = config->map;
    const size_t count = model->scored_rays.count;
    LandmarkTerms *terms = &model->terms;
    *terms =
        (LandmarkTerms){.index = map->landmark_layer->index,
                        .items = context_allocate(config->context, count, sizeof(LandmarkTerm)),
                        .count = count};
    if (!terms->items)
        return RELOCD_OUT_OF_MEMORY;

    double max_range = 0;
    double total_range = 0;
    for (size_t i = 0; i < count; i++) {
        const Point end = model->scored_rays.items[i].end;
        const double range = hypot(end.x, end.y);
        max_range = max_double(max_range, range);
        total_range += range;
    }
    const double log_uniform = configure_prototype(&model->prototype, config, max_range);
    const double sigma = model->prototype.sigma;

    *traits = (LikelihoodTraits){.log_poor_fit = -INFINITY,
                                 .rotation_radius = total_range / (double)count + sigma,
                                 .max_range = max_range + 3 * sigma};

    const double area = (interval_length(map->bounds.x) + traits->max_range) *
                        (interval_length(map->bounds.y) + traits->max_range);
    terms->spacing = sqrt(area / (double)map->landmark_layer->count);
    for (size_t i = 0; i < count; i++) {
        terms->items[i] = make_term(model, &model->scored_rays.items[i]);
        terms->log_peak += terms->items[i].log_peak;
        traits->log_off_map +=
            max_double(log_uniform, compute_log_random_match(&terms->items[i], area));
    }
    traits->log_peak = terms->log_peak;
    return RELOCD_OK;
}

static void destroy(void *state) {
    LandmarkModel *model = state;
    memory_free(model->terms.items);
    memory_free(model->scored_rays.items);
    memory_free(model->rays.items);
    memory_free(model);
}

static void evaluate(const void *state, const Pose *poses, size_t count, double *log_likelihoods) {
    const LandmarkModel *model = state;
    KERNEL_CALL(model->isa, landmark_terms_evaluate, &model->terms, poses, count, log_likelihoods);
}

static void bound(const void *state, Box *boxes, size_t count) {
    const LandmarkModel *model = state;
    KERNEL_CALL(model->isa, landmark_terms_bound, &model->terms, boxes, count);
}

// The landmark that fits one measurement best at one pose. There is none if `misfit` is the cap.
typedef struct {
    LandmarkTerm term;
    Point robot;
    Point direction; // of the measurement, in the map frame
    Point offset;    // from the robot to the landmark
    double mahalanobis_squared;
} Match;

static double visit_candidates(void *user_data, Candidates candidates) {
    Match *match = user_data;
    const LandmarkTerm *term = &match->term;
    for (size_t i = 0; i < candidates.count; i++) {
        const Candidate *candidate = &candidates.items[i];
        const Point offset = {candidate->at.x - match->robot.x, candidate->at.y - match->robot.y};
        const double mahalanobis_squared =
            term->is_polar
                ? compute_polar_error(term, candidate->log_relative_density, offset,
                                      match->direction, 0, 0)
                      .mahalanobis_squared
                : compute_point_error(term, offset, match->direction, 0, 0).mahalanobis_squared;
        if (mahalanobis_squared < match->mahalanobis_squared) {
            match->mahalanobis_squared = mahalanobis_squared;
            match->offset = offset;
        }
    }
    return landmark_term_get_gate(term, match->mahalanobis_squared);
}

static Match find_best_match(const LandmarkModel *model, Pose pose, Point heading, const Ray *ray) {
    const LandmarkTerm term = make_term(model, ray);
    Match match = {term, {pose.x, pose.y}, rotate_point(term.direction, heading), {0, 0}, term.cap};
    const Point end = {pose.x + term.range * match.direction.x,
                       pose.y + term.range * match.direction.y};
    if (term.is_anonymous)
        landmark_index_search(model->terms.index, end, term.gate, visit_candidates, &match);
    else
        visit_candidates(&match, term.candidates);
    return match;
}

static void classify(const void *state, Pose pose, const size_t *indices, size_t count,
                     Classification *classifications) {
    const LandmarkModel *model = state;
    const Point heading = compute_direction(pose.theta);
    for (size_t i = 0; i < count; i++) {
        const Ray *ray = &model->rays.items[indices[i]];
        const Match match = find_best_match(model, pose, heading, ray);
        const bool is_inlier =
            match.mahalanobis_squared < min_double(match.term.cap, INLIER_MAHALANOBIS_SQUARED);
        classifications[i] = (Classification){ray->index, is_inlier ? RELOCD_MEASUREMENT_EXPLAINED
                                                                    : RELOCD_MEASUREMENT_UNMAPPED};
    }
}

static void linearize_match(const Match *match, double weight, NormalEquations *sum) {
    const LandmarkTerm *term = &match->term;
    sum->cost += weight * match->mahalanobis_squared / 2;
    if (match->mahalanobis_squared >= term->cap)
        return;
    const double precision = weight / square(term->sigma);
    if (!term->is_polar) {
        const Point end = {term->range * match->direction.x, term->range * match->direction.y};
        normal_equations_add(sum, precision, end.x - match->offset.x, (Pose){1, 0, -end.y});
        normal_equations_add(sum, precision, end.y - match->offset.y, (Pose){0, 1, end.x});
        return;
    }
    const double range = hypot(match->offset.x, match->offset.y) + 1e-12;
    const Point unit = {match->offset.x / range, match->offset.y / range};
    const double normalized_squared = square((range - term->range) / term->sigma);
    const bool is_in_tail =
        term->tail_onset + term->tail_slope * normalized_squared < normalized_squared;
    normal_equations_add(sum, is_in_tail ? precision * term->tail_slope : precision,
                         range - term->range, (Pose){-unit.x, -unit.y, 0});
    normal_equations_add(sum, weight / square(term->sigma_bearing),
                         unit.x * match->direction.y - unit.y * match->direction.x,
                         (Pose){-unit.y / range, unit.x / range, 1});
}

static void linearize(const void *state, Pose pose, size_t max_count, NormalEquations *sum) {
    const LandmarkModel *model = state;
    const RaySubset subset = rays_select_evenly(&model->rays, &model->scored_rays, max_count);
    const Point heading = compute_direction(pose.theta);
    for (size_t i = 0; i < subset.count; i++) {
        const Match match = find_best_match(model, pose, heading, ray_subset_get(&subset, i));
        linearize_match(&match, subset.weight, sum);
    }
}

static const FactorMethods METHODS = {.evaluate = evaluate,
                                      .bound = bound,
                                      .linearize = linearize,
                                      .classify = classify,
                                      .destroy = destroy};

Status landmark_factor_create(const FactorConfig *config, Factor *factor) {
    LandmarkModel *model = context_allocate_zeroed(config->context, 1, sizeof *model);
    if (!model)
        return RELOCD_OUT_OF_MEMORY;
    model->isa = config->context->isa;
    model->observations = config->perception.observations;
    *factor = (Factor){.methods = &METHODS, .state = model, .landmark_terms = &model->terms};
    const Status status = select_rays(config, model);
    factor->valid_count = model->rays.count;
    return status == RELOCD_OK ? add_terms(config, model, &factor->traits) : status;
}
