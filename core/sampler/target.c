#include "core/sampler/target.h"

// A large box that happens to be centred on a peak looks tight, so none may hold more than this.
constexpr double MASS_RESOLUTION = 0.01;

void target_evaluate(const Target *target, const Pose *poses, size_t count, double log_threshold,
                     double *log_densities) {
    const Density *density = target->envelope.density;
    double log_thresholds[BATCH_SIZE];
    for (size_t i = 0; i < count; i++)
        log_thresholds[i] = log_threshold;
    density->evaluate(density->user_data, poses, count, log_thresholds, log_densities);
}

Status target_refine(Target *target, double draws, const Context *context) {
    bool complete = true;
    const RefinementConfig refinement_config = {
        .draws = draws, .mass_resolution = MASS_RESOLUTION, .log_external_mass = -INFINITY};
    return refine_envelope(&target->envelope, &refinement_config, context, &complete);
}
