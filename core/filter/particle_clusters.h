// Groups particles into hypotheses.
#pragma once

#include "core/filter/particles.h"
#include "core/model/likelihood.h"

typedef struct {
    Tolerance tolerance;
    // Optional. Without a likelihood, a cluster near it takes this pose, free of sampling noise.
    const Pose *expected_pose;
    const Likelihood *likelihood; // optional; it refines the poses
} ClusterRequest;

typedef struct {
    Hypothesis hypotheses[RELOCD_BELIEF_MAX_HYPOTHESES]; // by decreasing probability
    size_t count;
} Clusters;

Status cluster_particles(const Context *context, const Particles *particles,
                         const ClusterRequest *request, Clusters *clusters);
