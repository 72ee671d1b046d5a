#include "core/model/likelihood.h"

#include "core/model/beam.h"
#include "core/model/landmark.h"
#include "core/model/likelihood_field.h"

#include <string.h>

constexpr size_t MAX_FACTORS = 3; // scans, points and observations

struct relocd_likelihood {
    Context context; // the factors' caches allocate through it
    Factor factors[MAX_FACTORS];
    size_t first_indices[MAX_FACTORS]; // of each factor's measurements in the perception
    size_t factor_count;
    size_t measurement_count;
    LikelihoodTraits traits;
};

// Adds a factor for the measurements of `config`, unless none is valid.
static Status add_factor(Likelihood *likelihood, FactorConstructor create_factor,
                         const FactorConfig *config) {
    const size_t measurement_count = relocd_count_measurements(&config->perception);
    if (measurement_count == 0)
        return RELOCD_OK;
    Factor *factor = &likelihood->factors[likelihood->factor_count];
    likelihood->first_indices[likelihood->factor_count] = likelihood->measurement_count;
    likelihood->measurement_count += measurement_count;
    const Status status = create_factor(config, factor);
    if (status == RELOCD_OK)
        likelihood->factor_count++;
    else
        factor_free(factor);
    return status == RELOCD_IMPOSSIBLE ? RELOCD_OK : status;
}

static Status add_factors(Likelihood *likelihood, const Perception *perception,
                          FactorConfig config) {
    const Map *map = config.map;
    const bool is_beam = config.model.type == RELOCD_MODEL_BEAM;
    if (is_beam && !map->grid_layer)
        return RELOCD_NOT_APPLICABLE;
    const FactorConstructor on_grid = is_beam ? beam_factor_create : likelihood_field_create;
    const FactorConstructor for_surfaces = map->grid_layer ? on_grid : landmark_factor_create;
    const struct {
        FactorConstructor create_factor;
        Perception measurements;
    } groups[MAX_FACTORS] = {
        {for_surfaces, {.scans = perception->scans, .scan_count = perception->scan_count}},
        {for_surfaces, {.points = perception->points, .point_count = perception->point_count}},
        {map->landmark_layer ? landmark_factor_create : on_grid,
         {.observations = perception->observations,
          .observation_count = perception->observation_count}},
    };
    Status status = RELOCD_OK;
    for (size_t i = 0; i < MAX_FACTORS && status == RELOCD_OK; i++) {
        config.perception = groups[i].measurements;
        status = add_factor(likelihood, groups[i].create_factor, &config);
    }
    return status == RELOCD_OK && likelihood->factor_count == 0 ? RELOCD_IMPOSSIBLE : status;
}

static LikelihoodTraits sum_traits(const Likelihood *likelihood) {
    LikelihoodTraits sum = {};
    for (size_t f = 0; f < likelihood->factor_count; f++) {
        const LikelihoodTraits *traits = &likelihood->factors[f].traits;
        sum.log_peak += traits->log_peak;
        sum.log_off_map += traits->log_off_map;
        sum.log_poor_fit += traits->log_poor_fit;
        sum.rotation_radius = max_double(sum.rotation_radius, traits->rotation_radius);
        sum.max_range = max_double(sum.max_range, traits->max_range);
    }
    return sum;
}

Status likelihood_create(const Context *context, const Map *map, const Perception *perception,
                         const ModelConfig *model, const LikelihoodOptions *options,
                         Likelihood **likelihood) {
    Likelihood *created = *likelihood = context_allocate_zeroed(context, 1, sizeof *created);
    if (!created)
        return RELOCD_OUT_OF_MEMORY;
    created->context =
        (Context){.isa = context->isa, .quota = context->quota, .scan_model = context->scan_model};
    FactorConfig config = {.context = &created->context, .map = map, .model = *model};
    if (options)
        config.options = *options;
    if (config.options.max_endpoint_count == 0)
        config.options.max_endpoint_count = DEFAULT_ENDPOINT_COUNT;
    const Status status = add_factors(created, perception, config);
    created->traits = sum_traits(created);
    if (status != RELOCD_OK) {
        relocd_likelihood_destroy(created);
        *likelihood = nullptr;
    }
    return status;
}

void relocd_likelihood_destroy(Likelihood *likelihood) {
    for (size_t f = 0; likelihood && f < likelihood->factor_count; f++)
        factor_free(&likelihood->factors[f]);
    memory_free(likelihood);
}

const LikelihoodTraits *likelihood_get_traits(const Likelihood *likelihood) {
    return &likelihood->traits;
}

double likelihood_get_log_off_map(const Likelihood *likelihood, double volume) {
    const double log_mode_count = log(max_double(volume / MODE_VOLUME, 1));
    double log_off_map = 0;
    for (size_t f = 0; f < likelihood->factor_count; f++) {
        const LikelihoodTraits *traits = &likelihood->factors[f].traits;
        log_off_map += max_double(traits->log_off_map, traits->log_poor_fit - log_mode_count);
    }
    return log_off_map;
}

double relocd_likelihood_get_log_off_map(const Likelihood *likelihood) {
    return likelihood->traits.log_off_map;
}

size_t likelihood_count_factors(const Likelihood *likelihood) {
    return likelihood->factor_count;
}

// Returns the last factor if none has field terms.
static const Factor *find_field_factor(const Likelihood *likelihood) {
    size_t f = 0;
    while (f + 1 < likelihood->factor_count && !likelihood->factors[f].field_terms)
        f++;
    return &likelihood->factors[f];
}

const FieldTerms *likelihood_get_field_terms(const Likelihood *likelihood) {
    return find_field_factor(likelihood)->field_terms;
}

const Lattice *likelihood_get_lattice(const Likelihood *likelihood) {
    return find_field_factor(likelihood)->lattice;
}

const LandmarkTerms *likelihood_get_landmark_terms(const Likelihood *likelihood) {
    return likelihood->factor_count == 1 ? likelihood->factors->landmark_terms : nullptr;
}

void likelihood_evaluate_without_penalty(const Likelihood *likelihood, const Pose *poses,
                                         size_t count, double *log_likelihoods) {
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        const size_t batch_count = min_size(count - first, BATCH_SIZE);
        double *sums = log_likelihoods + first;
        for (size_t f = 0; f < likelihood->factor_count; f++) {
            const Factor *factor = &likelihood->factors[f];
            double terms[BATCH_SIZE];
            factor->methods->evaluate(factor->state, poses + first, batch_count, f ? terms : sums);
            for (size_t i = 0; f > 0 && i < batch_count; i++)
                sums[i] += terms[i];
        }
    }
}

typedef struct {
    double at_centre;
    double everywhere; // the part that holds in all of the box
} Penalty;

static Penalty sum_penalties(Likelihood *likelihood, const Box *box) {
    Penalty sum = {};
    for (size_t f = 0; f < likelihood->factor_count; f++) {
        const Factor *factor = &likelihood->factors[f];
        if (!factor->methods->compute_penalty)
            continue;
        bool is_uniform = false;
        const double penalty = factor->methods->compute_penalty(factor->state, box, &is_uniform);
        sum.at_centre += penalty;
        sum.everywhere += is_uniform ? penalty : 0;
    }
    return sum;
}

static bool has_penalty(const Likelihood *likelihood) {
    for (size_t f = 0; f < likelihood->factor_count; f++)
        if (likelihood->factors[f].methods->compute_penalty)
            return true;
    return false;
}

double likelihood_compute_penalty(Likelihood *likelihood, Pose pose) {
    return sum_penalties(likelihood, &(Box){.centre = pose}).at_centre;
}

void relocd_likelihood_evaluate(Likelihood *likelihood, const Pose *poses, size_t pose_count,
                                double *log_likelihoods) {
    likelihood_evaluate_without_penalty(likelihood, poses, pose_count, log_likelihoods);
    for (size_t i = has_penalty(likelihood) ? 0 : pose_count; i < pose_count; i++)
        log_likelihoods[i] -= likelihood_compute_penalty(likelihood, poses[i]);
}

void likelihood_evaluate_above(Likelihood *likelihood, const Pose *poses, size_t count,
                               const double *log_thresholds, double *log_likelihoods) {
    likelihood_evaluate_without_penalty(likelihood, poses, count, log_likelihoods);
    for (size_t i = 0; i < count; i++)
        if (log_likelihoods[i] > log_thresholds[i])
            log_likelihoods[i] -= likelihood_compute_penalty(likelihood, poses[i]);
}

static void bound_batch(const Likelihood *likelihood, Box *boxes, size_t count) {
    const Factor *factors = likelihood->factors;
    factors->methods->bound(factors->state, boxes, count);
    for (size_t f = 1; f < likelihood->factor_count; f++) {
        Box terms[BATCH_SIZE];
        memcpy(terms, boxes, count * sizeof *boxes);
        factors[f].methods->bound(factors[f].state, terms, count);
        for (size_t i = 0; i < count; i++) {
            boxes[i].log_density += terms[i].log_density;
            boxes[i].log_upper_bound += terms[i].log_upper_bound;
        }
    }
}

void likelihood_bound(Likelihood *likelihood, Box *boxes, size_t count, double log_threshold) {
    for (size_t first = 0; first < count; first += BATCH_SIZE)
        bound_batch(likelihood, boxes + first, min_size(count - first, BATCH_SIZE));
    if (!has_penalty(likelihood))
        return;
    for (Box *box = boxes; box < boxes + count; box++) {
        if (box->log_upper_bound < log_threshold)
            continue;
        const Penalty penalty = sum_penalties(likelihood, box);
        box->log_density -= penalty.at_centre;
        box->log_upper_bound -= penalty.everywhere;
    }
}

NormalEquations likelihood_linearize(const Likelihood *likelihood, Pose pose, size_t max_count) {
    NormalEquations sum = {};
    for (size_t f = 0; f < likelihood->factor_count; f++) {
        const Factor *factor = &likelihood->factors[f];
        factor->methods->linearize(factor->state, pose, max_count, &sum);
    }
    return sum;
}

// The residuals of one factor say nothing about the noise of another.
void likelihood_calibrate_covariance(const Likelihood *likelihood, Pose pose,
                                     Covariance *covariance) {
    const Factor *factor = likelihood->factors;
    if (likelihood->factor_count == 1 && factor->methods->calibrate_covariance)
        factor->methods->calibrate_covariance(factor->state, pose, covariance);
}

void likelihood_merge_cache(Likelihood *likelihood, const Likelihood *other) {
    for (size_t f = 0; f < likelihood->factor_count; f++) {
        const Factor *factor = &likelihood->factors[f];
        if (factor->methods->merge_cache)
            factor->methods->merge_cache(factor->state, other->factors[f].state);
    }
}

// Estimated from one batch of evenly spaced measurements of each factor.
double relocd_likelihood_compute_inlier_fraction(const Likelihood *likelihood, Pose pose) {
    size_t valid_count = 0;
    for (size_t f = 0; f < likelihood->factor_count; f++)
        valid_count += likelihood->factors[f].valid_count;
    double fraction = 0;
    for (size_t f = 0; f < likelihood->factor_count; f++) {
        const Factor *factor = &likelihood->factors[f];
        const size_t count = min_size(factor->valid_count, BATCH_SIZE);
        size_t indices[BATCH_SIZE] = {};
        for (size_t i = 0; i < count; i++)
            indices[i] = get_evenly_spaced_index(i, count, factor->valid_count);
        Classification classifications[BATCH_SIZE];
        factor->methods->classify(factor->state, pose, indices, count, classifications);
        size_t inlier_count = 0;
        for (size_t i = 0; i < count; i++)
            inlier_count += classifications[i].class == RELOCD_MEASUREMENT_EXPLAINED;
        fraction += (double)inlier_count / (double)count *
                    ((double)factor->valid_count / (double)valid_count);
    }
    return min_double(fraction, 1);
}

void relocd_likelihood_classify(const Likelihood *likelihood, Pose pose,
                                MeasurementClass *classes) {
    for (size_t i = 0; i < likelihood->measurement_count; i++)
        classes[i] = RELOCD_MEASUREMENT_NO_RETURN;
    for (size_t f = 0; f < likelihood->factor_count; f++) {
        const Factor *factor = &likelihood->factors[f];
        for (size_t first = 0; first < factor->valid_count; first += BATCH_SIZE) {
            const size_t count = min_size(factor->valid_count - first, BATCH_SIZE);
            size_t indices[BATCH_SIZE];
            for (size_t i = 0; i < BATCH_SIZE; i++)
                indices[i] = first + i;
            Classification batch[BATCH_SIZE];
            factor->methods->classify(factor->state, pose, indices, count, batch);
            for (size_t i = 0; i < count; i++)
                classes[likelihood->first_indices[f] + batch[i].index] = batch[i].class;
        }
    }
}
