#include "core/filter/particle_clusters.h"

#include "core/estimate/clustering.h"
#include "core/filter/pose_bins.h"

// As fractions of the mean particle weight: a weight that is dropped, and one that in a large set
// is merged into another particle.
constexpr double NEGLIGIBLE_WEIGHT = 1e-4;
constexpr double MERGED_WEIGHT = 0.9;
constexpr size_t LARGE_PARTICLE_COUNT = 512;
constexpr size_t REFINEMENT_MEASUREMENT_COUNT = 128;

// In a large set, light particles pass their weight to the next one in their bin, as in systematic
// resampling, and the remainder goes to the bin's mean. `carried_weights` has a zero for each bin.
static size_t list_weighted_poses(const Particles *particles, const PoseBins *bins,
                                  double *carried_weights, WeightedPose *poses) {
    const double mean_weight = 1 / (double)particles->count;
    const double min_weight =
        (particles->count > LARGE_PARTICLE_COUNT ? MERGED_WEIGHT : NEGLIGIBLE_WEIGHT) * mean_weight;
    size_t count = 0;
    for (size_t i = 0; i < particles->count; i++) {
        const size_t bin = bins->bin_indices[i];
        const double weight = carried_weights[bin] + bins->weights[i];
        carried_weights[bin] = weight;
        if (weight <= min_weight)
            continue;
        carried_weights[bin] = 0;
        // Clusters start from the heaviest particle of the heaviest bin.
        poses[count++] = (WeightedPose){.pose = particles->poses[i],
                                        .probability = weight,
                                        .density = bins->items[bin].mean.weight + 1e-6 * weight};
    }
    for (size_t bin = 0; bin < bins->count; bin++) {
        const PoseMean *mean = &bins->items[bin].mean;
        if (carried_weights[bin] > NEGLIGIBLE_WEIGHT * mean_weight)
            poses[count++] = (WeightedPose){.pose = pose_mean(mean),
                                            .probability = carried_weights[bin],
                                            .density = mean->weight};
    }
    return count;
}

Status cluster_particles(const Context *context, const Particles *particles,
                         const ClusterRequest *request, Clusters *clusters) {
    // On a grid, the weights use only some endpoints. The others locate the robot more precisely.
    const bool should_refine =
        request->likelihood && likelihood_get_field_terms(request->likelihood);
    const ClusteringConfig config = {.tolerance = request->tolerance,
                                     .max_cluster_count = RELOCD_BELIEF_MAX_HYPOTHESES,
                                     .max_count = RELOCD_BELIEF_MAX_HYPOTHESES,
                                     .likelihoods = should_refine ? &request->likelihood : nullptr,
                                     .measurement_count = REFINEMENT_MEASUREMENT_COUNT,
                                     .are_particles = true,
                                     .previous_pose =
                                         request->likelihood ? nullptr : request->expected_pose};
    clusters->count = 0;
    PoseBins bins;
    Status status =
        pose_bins_init(context, &bins, particles,
                       request->expected_pose ? *request->expected_pose : particles->poses[0]);
    // A bin with a remainder has a particle that was not listed, so this capacity suffices.
    WeightedPose *poses = context_allocate(context, particles->count, sizeof *poses);
    double *carried_weights = context_allocate_zeroed(context, bins.count, sizeof(double));
    if (!poses || !carried_weights)
        status = RELOCD_OUT_OF_MEMORY;
    if (status == RELOCD_OK) {
        const size_t count = list_weighted_poses(particles, &bins, carried_weights, poses);
        // A summary is stored, so it must be complete even if the context is cancelled.
        clusters->count = cluster_poses(&(Context){}, &config, poses, count, clusters->hypotheses);
    }
    memory_free(carried_weights);
    memory_free(poses);
    pose_bins_free(&bins);
    return status;
}
