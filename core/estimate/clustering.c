#include "core/estimate/clustering.h"

#include "core/base/moments.h"
#include "core/estimate/gauss_newton.h"

#include <stdlib.h>

constexpr size_t SUBSAMPLE_SIZE = 1024;
constexpr int PARTICLE_MEAN_SHIFTS = 3;

// A hypothesis with less probability is refined with few measurements or, from particles, not at
// all.
constexpr double MAJOR_PROBABILITY = 0.03;
constexpr size_t MINOR_MEASUREMENT_COUNT = 32;
// The standard deviation of the prior that regularizes refinement: this many half sides of the
// starting box, and at least that of a leaf.
constexpr double REFINEMENT_HALF_SIDES = 4;
constexpr double LEAF_HALF_SIDE_METRES = 0.025;
constexpr double PARTICLE_REFINEMENT_SIGMA_METRES = 0.25;

// A mode is broad if the tolerance holds less than this fraction of what twice the tolerance does.
// Its mean then replaces its peak, if the tolerance holds this fraction of the peak's mass there.
constexpr double BROAD_MODE_FRACTION = 0.95;
constexpr double MIN_RETAINED_FRACTION = 0.8;
constexpr int BROAD_MODE_MEAN_SHIFTS = 8;

constexpr double GATE_SIGMAS = 4; // holds 99.9% of a Gaussian in three dimensions
constexpr size_t MIN_POSES_IN_GATE = 16;
constexpr int MAX_GATE_ITERATIONS = 3;

typedef struct {
    WeightedPose *items;
    size_t count;
} PoseSet;

// Second moments about a pose.
typedef struct {
    double probability;
    Covariance sum;
} Moments;

static void moments_add(Moments *moments, Pose origin, const WeightedPose *item) {
    moments->probability += item->probability;
    covariance_add(&moments->sum, item->probability, pose_offset(origin, item->pose));
    const double halves[3] = {item->half_side, item->half_side, item->half_angle};
    for (int axis = 0; axis < 3; axis++)
        moments->sum.at[axis][axis] += item->probability * square(halves[axis]) / 3;
}

static Covariance moments_get_covariance(const Moments *moments) {
    Covariance covariance = moments->sum;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            covariance.at[row][column] /= moments->probability;
    return covariance;
}

// Systematic resampling, with duplicates merged. Returns the number of poses written.
static size_t subsample_poses(PoseSet poses, WeightedPose subsample[SUBSAMPLE_SIZE]) {
    double total = 0;
    for (size_t i = 0; i < poses.count; i++)
        total += poses.items[i].probability;
    const double step = total / SUBSAMPLE_SIZE;
    double remaining = step / 2;
    size_t count = 0;
    for (size_t i = 0; i < poses.count && count < SUBSAMPLE_SIZE; i++) {
        remaining -= poses.items[i].probability;
        if (remaining >= 0)
            continue;
        const double copy_count = ceil(-remaining / step);
        remaining += copy_count * step;
        subsample[count] = poses.items[i];
        subsample[count++].probability = copy_count * step;
    }
    return count;
}

static PoseMean compute_mean_near(PoseSet poses, size_t map_index, Pose centre,
                                  Tolerance tolerance) {
    PoseMean mean = {.origin = centre};
    for (const WeightedPose *item = poses.items; item < poses.items + poses.count; item++)
        if (is_within_tolerance(tolerance, centre, item->pose) && item->map_index == map_index)
            pose_mean_add(&mean, item->probability, pose_offset(centre, item->pose));
    return mean;
}

// Mean shift with a flat kernel the size of `tolerance`.
static Pose shift_to_mean(PoseSet poses, size_t map_index, Pose pose, Tolerance tolerance,
                          int max_shift_count) {
    double previous_weight = 0;
    for (int i = 0; i < max_shift_count; i++) {
        const PoseMean mean = compute_mean_near(poses, map_index, pose, tolerance);
        if (mean.weight == previous_weight || mean.weight == 0)
            break;
        previous_weight = mean.weight;
        pose = pose_mean(&mean);
    }
    return pose;
}

// Returns the pose of the mode at `densest`.
static Pose estimate_mode(const ClusteringConfig *config, PoseSet poses,
                          const WeightedPose *densest, bool is_major) {
    const Tolerance tolerance = config->tolerance;
    Pose start = densest->pose;
    double sigma = REFINEMENT_HALF_SIDES * max_double(densest->half_side, LEAF_HALF_SIDE_METRES);
    if (config->are_particles) {
        start = shift_to_mean(poses, densest->map_index, start, tolerance, PARTICLE_MEAN_SHIFTS);
        sigma = PARTICLE_REFINEMENT_SIGMA_METRES;
    }
    const Tolerance near = {tolerance.distance / 4, tolerance.angle / 4};
    if (config->previous_pose && is_within_tolerance(near, start, *config->previous_pose))
        return *config->previous_pose;
    if (!config->likelihoods || (config->are_particles && !is_major))
        return start;

    const Likelihood *likelihood = config->likelihoods[densest->map_index];
    const double sigma_theta = sigma / likelihood_get_traits(likelihood)->rotation_radius;
    const Gaussian prior = {start, {{sigma, 0, 0}, {0, sigma, 0}, {0, 0, sigma_theta}}};
    const size_t measurement_count = is_major ? config->measurement_count : MINOR_MEASUREMENT_COUNT;
    const Pose peak = refine_pose(likelihood, &prior, start, measurement_count).mean;
    return !config->region || region_contains(config->region, peak) ? peak : start;
}

// Returns whether `pose`, which was estimated from `densest`, has left its cluster or entered that
// of one of the `count` earlier hypotheses.
static bool has_left_cluster(Tolerance tolerance, const WeightedPose *densest, Pose pose,
                             const Hypothesis *earlier, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (earlier[i].map_index == densest->map_index &&
            is_within_tolerance(tolerance, earlier[i].pose, pose))
            return true;
    return count > 0 && !is_within_tolerance(tolerance, densest->pose, pose);
}

// The peak of a mode that is much wider than the tolerance is hardly better than its surroundings,
// and its mean is more likely to be near the truth. Two adjacent modes have no such mean.
static Pose centre_broad_mode(PoseSet poses, size_t map_index, Pose peak, Tolerance tolerance) {
    const Tolerance wide = {2 * tolerance.distance, 2 * tolerance.angle};
    const double peak_mass = compute_mean_near(poses, map_index, peak, tolerance).weight;
    if (peak_mass >= BROAD_MODE_FRACTION * compute_mean_near(poses, map_index, peak, wide).weight)
        return peak;
    const Pose mean = shift_to_mean(poses, map_index, peak, wide, BROAD_MODE_MEAN_SHIFTS);
    const double mean_mass = compute_mean_near(poses, map_index, mean, tolerance).weight;
    return mean_mass >= MIN_RETAINED_FRACTION * peak_mass ? mean : peak;
}

// Removes the poses within `tolerance` of `hypothesis`, and returns their moments.
static Moments take_cluster(PoseSet *poses, const Hypothesis *hypothesis, Tolerance tolerance) {
    Moments moments = {};
    for (size_t i = 0; i < poses->count;) {
        WeightedPose *item = &poses->items[i];
        if (is_within_tolerance(tolerance, hypothesis->pose, item->pose) &&
            item->map_index == hypothesis->map_index) {
            moments_add(&moments, hypothesis->pose, item);
            *item = poses->items[--poses->count];
        } else {
            i++;
        }
    }
    return moments;
}

static bool is_truncated_by_tolerance(const Covariance *covariance, Tolerance tolerance) {
    const double (*at)[3] = covariance->at;
    return at[0][0] + at[1][1] > square(tolerance.distance / 3) ||
           at[2][2] > square(tolerance.angle / 3.5);
}

// Re-estimates a truncated covariance from the poses within its own gate, which stops growing at
// the gap before another mode.
static void grow_covariance(Hypothesis *hypothesis, PoseSet subsample) {
    const Pose centre = hypothesis->pose;
    Covariance *covariance = &hypothesis->covariance;
    Gaussian gate;
    for (int i = 0; i < MAX_GATE_ITERATIONS && gaussian_init(&gate, centre, covariance); i++) {
        const double max_squared_distance =
            square(GATE_SIGMAS) * (covariance->at[0][0] + covariance->at[1][1]);
        Moments moments = {};
        size_t inside_count = 0;
        for (size_t k = 0; k < subsample.count; k++) {
            const WeightedPose *item = &subsample.items[k];
            if (square(item->pose.x - centre.x) + square(item->pose.y - centre.y) <=
                    max_squared_distance &&
                item->map_index == hypothesis->map_index &&
                gaussian_distance(&gate, item->pose) <= GATE_SIGMAS) {
                moments_add(&moments, centre, item);
                inside_count++;
            }
        }
        if (inside_count < MIN_POSES_IN_GATE)
            return;
        *covariance = moments_get_covariance(&moments);
    }
}

static WeightedPose find_densest(PoseSet poses) {
    size_t best = 0;
    for (size_t i = 1; i < poses.count; i++)
        if (poses.items[i].density > poses.items[best].density)
            best = i;
    return poses.items[best];
}

static int compare_probabilities(const void *left, const void *right) {
    const Hypothesis *a = left;
    const Hypothesis *b = right;
    if (a->probability != b->probability)
        return a->probability < b->probability ? 1 : -1;
    return (a->pose.theta > b->pose.theta) - (a->pose.theta < b->pose.theta);
}

// Removes one cluster from `poses`. `earlier` are the `count` hypotheses made before it.
static Hypothesis take_hypothesis(const ClusteringConfig *config, PoseSet *poses, PoseSet subsample,
                                  const Hypothesis *earlier, size_t count) {
    const Tolerance tolerance = config->tolerance;
    WeightedPose densest = find_densest(*poses);
    const size_t map_index = densest.map_index;
    const bool is_major =
        count == 0 ||
        compute_mean_near(subsample, map_index, densest.pose, tolerance).weight > MAJOR_PROBABILITY;
    Pose pose = estimate_mode(config, *poses, &densest, is_major);
    if (has_left_cluster(tolerance, &densest, pose, earlier, count))
        pose = densest.pose;
    if (count == 0)
        pose = centre_broad_mode(*poses, map_index, pose, tolerance);

    Hypothesis hypothesis = {.map_index = map_index, .pose = pose};
    Moments moments = take_cluster(poses, &hypothesis, tolerance);
    hypothesis.probability = min_double(moments.probability, 1);
    if (!(moments.probability > 0)) { // the tolerance is smaller than the boxes
        densest.probability = 1;
        moments_add(&moments, pose, &densest);
    }
    hypothesis.covariance = moments_get_covariance(&moments);

    return hypothesis;
}

// Returns whether `max_count` of the hypotheses are more probable than any further one can be.
static bool is_list_final(const Hypothesis *hypotheses, size_t count, size_t max_count,
                          double remaining_probability) {
    size_t final_count = 0;
    for (size_t i = 0; i < count; i++)
        final_count += hypotheses[i].probability > remaining_probability;
    return final_count >= max_count;
}

size_t cluster_poses(const Context *context, const ClusteringConfig *config, WeightedPose *poses,
                     size_t pose_count, Hypothesis *hypotheses) {
    PoseSet remaining = {poses, pose_count};
    WeightedPose subsample_items[SUBSAMPLE_SIZE];
    const PoseSet subsample = {subsample_items, subsample_poses(remaining, subsample_items)};
    double remaining_probability = 0;
    for (size_t i = 0; i < pose_count; i++)
        remaining_probability += poses[i].probability;
    size_t count = 0;
    while (remaining.count > 0 && count < config->max_cluster_count) {
        hypotheses[count] = take_hypothesis(config, &remaining, subsample, hypotheses, count);
        remaining_probability -= hypotheses[count++].probability;
        if (context_is_cancelled(context) ||
            is_list_final(hypotheses, count, config->max_count, remaining_probability))
            break;
    }
    qsort(hypotheses, count, sizeof *hypotheses, compare_probabilities);
    count = min_size(count, config->max_count);
    for (Hypothesis *hypothesis = hypotheses; hypothesis < hypotheses + count; hypothesis++)
        if (hypothesis->probability > 0 &&
            is_truncated_by_tolerance(&hypothesis->covariance, config->tolerance))
            grow_covariance(hypothesis, subsample);
    return count;
}
