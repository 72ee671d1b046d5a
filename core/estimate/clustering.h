// Turns a posterior, given as weighted poses, into hypotheses. Global localization and beliefs both
// use it, so a hypothesis means the same in each.
#pragma once

#include "core/estimate/hypothesis.h"
#include "core/model/likelihood.h"
#include "core/model/region.h"

// A particle, or a box that its centre represents.
typedef struct {
    Pose pose;
    double probability;
    double density;              // any measure that increases with the posterior density
    float half_side, half_angle; // of the box, or 0
    size_t map_index;
} WeightedPose;

typedef struct {
    Tolerance tolerance;
    size_t max_cluster_count; // the densest so many are compared
    size_t max_count;         // of those, the most probable are returned
    // One for each map index, on which poses are refined; or nullptr for no refinement.
    const Likelihood *const *likelihoods;
    size_t measurement_count; // that refine a major hypothesis
    const Region *region;     // optional: refinement does not leave it
    // Particles are noisy, so a cluster of them starts from its mean and not from its densest pose.
    bool are_particles;
    const Pose *previous_pose; // optional: kept as the pose of the cluster whose mean is near it
} ClusteringConfig;

// Greedy clustering: the densest remaining pose is refined, and takes all remaining poses within
// the tolerance of the result. Writes up to `config->max_count` hypotheses by decreasing
// probability, without their inlier fractions, and returns their number. `hypotheses` has capacity
// `config->max_cluster_count`. Overwrites `poses`. Once `context` is cancelled, it stops after the
// first hypothesis.
size_t cluster_poses(const Context *context, const ClusteringConfig *config, WeightedPose *poses,
                     size_t pose_count, Hypothesis *hypotheses);
