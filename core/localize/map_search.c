#include "core/localize/map_search.h"

#include "core/base/log_space.h"

#include "core/localize/region_margin.h"
#include "core/localize/weighted_poses.h"
#include "core/model/likelihood.h"

#include "core/sampler/exact.h"
#include "core/search/strategy.h"

// The search only samples leaves that are this much less likely than being off the map,
constexpr double OFF_MAP_MARGIN_NATS = 1.5;
constexpr double OTHER_MAP_MARGIN_NATS = 9; // or than being on another map
constexpr double OFF_MAP_PRIOR = 0.01;
// Probabilities come from the envelope's boxes. It is first refined for this many draws, so that
// they do not depend on the sample count.
constexpr double DEFAULT_DRAW_COUNT = 100;
constexpr double MAX_COARSE_DRAW_COUNT = 1000; // would show the gaps of a coarse envelope
constexpr double MASS_RESOLUTION = 0.003;
constexpr size_t REFINEMENT_MEASUREMENT_COUNT = 512;

typedef struct {
    const MapSearchRequest *request;
    size_t map_count;
    const LocalizeConfig *config;
    const Context *context;
    Posterior *posteriors; // one per map; without a likelihood if the region misses the map
    const Likelihood **likelihoods; // those of `posteriors`
    Envelope *envelopes;

    double log_off_map;        // in the units of the envelopes' masses
    double log_outside_region; // likewise
} Job;

Status init_map_posterior(const Context *context, const MapSearchRequest *request, size_t map_index,
                          Posterior *posterior) {
    // Likelihoods on different maps are comparable only under the same options.
    LikelihoodOptions options = {};
    for (size_t m = 0; m < request->map_count; m++) {
        if (!request->maps[m]->grid_layer)
            continue;
        const DistanceField *field = &request->maps[m]->grid_layer->distance_field;
        options.resolution = max_double(options.resolution, field->grid.resolution);
        options.near_wall_fraction =
            max_double(options.near_wall_fraction, field->near_wall_fraction);
    }
    const PosteriorConfig config = {
        .map = request->maps[map_index],
        .perception = request->perception,
        .model = request->config->model,
        .options = options,
        .region = request->config->region,
        .components = {request->components, request->component_count, map_index},
        .is_relative_to_off_map = true};
    return posterior_init(context, posterior, &config);
}

static Status create_posteriors(Job *job) {
    double map_count = 0;
    LogSum normalizer = log_sum_zero();
    for (size_t m = 0; m < job->map_count; m++) {
        const Status status =
            init_map_posterior(job->context, job->request, m, &job->posteriors[m]);
        job->likelihoods[m] = job->posteriors[m].likelihood;
        job->envelopes[m].log_estimate = -INFINITY;
        if (status == RELOCD_IMPOSSIBLE)
            continue;
        if (status != RELOCD_OK)
            return status;
        map_count++;
        log_sum_add(&normalizer, job->posteriors[m].prior.log_normalizer);
    }
    if (map_count == 0)
        return RELOCD_IMPOSSIBLE;
    // A prior on one map also takes probability from the others.
    const double log_mean_normalizer = log_sum_total(normalizer) - log(map_count);
    for (size_t m = 0; m < job->map_count; m++) {
        Prior *prior = &job->posteriors[m].prior;
        prior_scale(prior, prior->log_normalizer - log_mean_normalizer);
    }
    job->log_off_map = log(map_count * OFF_MAP_PRIOR / (1 - OFF_MAP_PRIOR));
    return RELOCD_OK;
}

// Returns the log mass on all maps except `excluded_index`.
static double sum_log_mass(const Job *job, size_t excluded_index) {
    double log_mass = -INFINITY;
    for (size_t m = 0; m < job->map_count; m++)
        if (m != excluded_index)
            log_mass = log_add(log_mass, job->envelopes[m].log_estimate);
    return log_mass;
}

// Builds an envelope for each map that has none, or one that is too coarse for `draw_count`.
static Status build_envelopes(Job *job, double draws, bool *complete) {
    const LocalizeConfig *config = job->config;
    const double log_min_mass =
        max_double(job->log_off_map - OFF_MAP_MARGIN_NATS, config->min_log_evidence);
    Status status = RELOCD_OK;
    for (size_t m = 0; m < job->map_count && status == RELOCD_OK; m++) {
        Envelope *envelope = &job->envelopes[m];
        const bool is_sufficient =
            envelope->density && !(envelope->coarse && draws > MAX_COARSE_DRAW_COUNT);
        if (!job->posteriors[m].likelihood || is_sufficient)
            continue;
        envelope_free(envelope);
        const double log_other_mass = sum_log_mass(job, m);
        const EnvelopeRequest request = {
            .purpose = ENVELOPE_FOR_HYPOTHESES,
            .draw_count = draws,
            .log_external_mass =
                log_add(max_double(job->log_off_map, config->min_log_evidence), log_other_mass),
            .log_min_mass = max_double(log_min_mass, log_other_mass - OTHER_MAP_MARGIN_NATS)};
        status = build_envelope(job->context, &job->posteriors[m], &request, envelope, complete);
    }
    return status;
}

// Refines the envelopes for `draw_count`. Cancellation or the box limit clears `complete`.
static Status refine_envelopes(Job *job, double draws, bool *complete) {
    Status status = RELOCD_OK;
    // Before refinement, an envelope's estimate may be far too high. So each map competes only with
    // those before it.
    RefinementConfig refinement_config = {
        .draws = draws,
        .mass_resolution = MASS_RESOLUTION,
        .log_external_mass = job->log_off_map,
        // Boxes count whole, so those that straddle the tolerance must be small.
        .broad = job->config->thresholds.tolerance.distance / 4};
    for (size_t m = 0; m < job->map_count && status == RELOCD_OK; m++) {
        if (job->posteriors[m].likelihood)
            status =
                refine_envelope(&job->envelopes[m], &refinement_config, job->context, complete);
        refinement_config.log_external_mass =
            log_add(refinement_config.log_external_mass, job->envelopes[m].log_estimate);
    }
    return status;
}

// A robot outside the region counts as off the map.
static Status add_mass_outside_region(Job *job, bool *complete) {
    const double log_total = log_add(sum_log_mass(job, SIZE_MAX), job->log_off_map);
    Status status = RELOCD_OK;
    for (size_t m = 0; m < job->map_count && status == RELOCD_OK; m++) {
        double log_mass = -INFINITY;
        if (job->posteriors[m].likelihood)
            status = estimate_mass_outside_region(job->context, &job->posteriors[m], log_total,
                                                  &log_mass, complete);
        job->log_outside_region = log_add(job->log_outside_region, log_mass);
    }
    return status;
}

// Also sets the evidence and the off-map probability.
static Status list_weighted_poses(Job *job, WeightedPoses *poses, LocalizationResult *result) {
    const double log_total = log_add(sum_log_mass(job, SIZE_MAX), job->log_off_map);
    Status status = RELOCD_OK;
    for (size_t m = 0; m < job->map_count && status == RELOCD_OK; m++) {
        const WeightedPosesConfig config = {m, job->request->maps[m]->grid_layer != nullptr,
                                            log_total};
        status = weighted_poses_add(poses, &config, &job->envelopes[m], job->context);
    }
    const double on_maps = poses->probability;
    const double off_maps =
        exp(min_double(log_add(job->log_off_map, job->log_outside_region) - log_total, 600));
    for (size_t i = 0; i < poses->count; i++)
        poses->items[i].probability /= on_maps + off_maps;
    result->off_map_probability = off_maps / (on_maps + off_maps);
    result->log_evidence = log_total + log(on_maps);
    return status;
}

static void list_hypotheses(Job *job, const WeightedPoses *poses, LocalizationResult *result) {
    const LocalizeConfig *config = job->config;
    const ClusteringConfig clustering = {.tolerance = config->thresholds.tolerance,
                                         .max_cluster_count = RELOCD_MAX_HYPOTHESES,
                                         .max_count = config->max_hypotheses,
                                         .likelihoods = job->likelihoods,
                                         .measurement_count = REFINEMENT_MEASUREMENT_COUNT,
                                         .region = &config->region};
    result->hypothesis_count =
        cluster_poses(job->context, &clustering, poses->items, poses->count, result->hypotheses);
    result->complete &= !context_is_cancelled(job->context);
    for (size_t i = 0; i < result->hypothesis_count; i++) {
        Hypothesis *hypothesis = &result->hypotheses[i];
        const Likelihood *likelihood = job->posteriors[hypothesis->map_index].likelihood;
        hypothesis->inlier_fraction =
            relocd_likelihood_compute_inlier_fraction(likelihood, hypothesis->pose);
        likelihood_calibrate_covariance(likelihood, hypothesis->pose, &hypothesis->covariance);
    }
    result->probability = result->hypothesis_count ? result->hypotheses[0].probability : 0;
}

static Status draw_samples(Job *job, LocalizationResult *result) {
    const LocalizeConfig *config = job->config;
    result->samples = context_allocate(job->context, config->sample_count, sizeof *result->samples);
    result->sample_map_indices =
        context_allocate(job->context, config->sample_count, sizeof *result->sample_map_indices);
    if (!result->samples || !result->sample_map_indices)
        return RELOCD_OUT_OF_MEMORY;
    Random random = random_seeded(config->seed);
    Draws draws = {.poses = result->samples,
                   .envelopes = result->sample_map_indices,
                   .requested_count = config->sample_count};
    bool complete = true; // a loose envelope only makes drawing slower
    Status status = build_envelopes(job, (double)draws.requested_count, &result->complete);
    if (!result->complete)
        return status;
    if (status == RELOCD_OK && (double)draws.requested_count > DEFAULT_DRAW_COUNT)
        status = refine_envelopes(job, (double)draws.requested_count, &complete);
    Proposer *proposer = nullptr;
    if (status == RELOCD_OK)
        status = proposer_create(job->context, job->envelopes, job->map_count, &proposer);
    if (status == RELOCD_OK)
        exact_draw(proposer, &random, job->context, &draws);
    proposer_destroy(proposer);
    result->sample_count = draws.count;
    result->complete &= draws.count == draws.requested_count;
    return status;
}

static Status compute_result(Job *job, LocalizationResult *result) {
    Status status = create_posteriors(job);
    if (status == RELOCD_OK)
        status = build_envelopes(job, DEFAULT_DRAW_COUNT, &result->complete);
    if (status == RELOCD_OK)
        status = refine_envelopes(job, DEFAULT_DRAW_COUNT, &result->complete);
    if (status == RELOCD_OK)
        status = add_mass_outside_region(job, &result->complete);
    if (status != RELOCD_OK)
        return status;
    if (!result->complete && !context_is_cancelled(job->context))
        return RELOCD_TOO_LARGE;
    WeightedPoses poses = {};
    result->hypotheses =
        context_allocate(job->context, RELOCD_MAX_HYPOTHESES, sizeof *result->hypotheses);
    status = result->hypotheses ? list_weighted_poses(job, &poses, result) : RELOCD_OUT_OF_MEMORY;
    if (status == RELOCD_OK)
        list_hypotheses(job, &poses, result);
    memory_free(poses.items);
    const bool is_lost = decide_status(&job->config->thresholds, 0, result->off_map_probability,
                                       true) == RELOCD_LOST;
    if (status == RELOCD_OK && !is_lost && result->complete && job->config->sample_count > 0)
        status = draw_samples(job, result);
    result->status = decide_status(&job->config->thresholds, result->probability,
                                   result->off_map_probability, result->complete);
    return status;
}

Status search_maps(const Context *context, const MapSearchRequest *request,
                   LocalizationResult *result) {
    *result = (LocalizationResult){.complete = true};
    const size_t map_count = request->map_count;
    Job job = {.request = request,
               .map_count = map_count,
               .config = request->config,
               .log_outside_region = -INFINITY,
               .context = context,
               .posteriors = context_allocate_zeroed(context, map_count, sizeof *job.posteriors),
               .likelihoods = (const Likelihood **)context_allocate_zeroed(context, map_count,
                                                                           sizeof(Likelihood *)),
               .envelopes = context_allocate_zeroed(context, map_count, sizeof *job.envelopes)};
    const bool is_allocated = job.posteriors && job.likelihoods && job.envelopes;
    const Status status = is_allocated ? compute_result(&job, result) : RELOCD_OUT_OF_MEMORY;
    for (size_t m = 0; is_allocated && m < map_count; m++) {
        envelope_free(&job.envelopes[m]);
        posterior_free(&job.posteriors[m]);
    }
    memory_free(job.posteriors);
    memory_free((void *)job.likelihoods);
    memory_free(job.envelopes);
    if (status != RELOCD_OK)
        relocd_localization_result_free(result);
    return status;
}

void relocd_localization_result_free(LocalizationResult *result) {
    memory_free(result->hypotheses);
    memory_free(result->samples);
    memory_free(result->sample_map_indices);
    *result = (LocalizationResult){};
}
