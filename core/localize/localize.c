#include "core/localize/localize.h"

#include "core/localize/prior_weights.h"
#include "core/localize/sequence.h"
#include "core/model/motion.h"

LocalizeConfig relocd_get_default_localize_config(void) {
    return (LocalizeConfig){.model = relocd_get_default_model_config(),
                            .region = relocd_get_unbounded_region(),
                            .thresholds = get_default_thresholds(),
                            .sample_count = 100,
                            .max_hypotheses = 50,
                            .min_log_evidence = -INFINITY};
}

Status localize(const Context *context, const Map *const *maps, size_t map_count,
                const Perception *perception, const LocalizeConfig *config,
                LocalizationResult *result) {
    *result = (LocalizationResult){};
    MergedPerception merged = {.perception = *perception};
    Status status = RELOCD_OK;
    if (config->previous_step_count > 0)
        status = merge_steps(context, config->previous_steps, config->previous_step_count,
                             &(relocd_step){config->odometry, *perception}, &merged);

    MapSearchRequest request = {
        .maps = maps, .map_count = map_count, .perception = &merged.perception, .config = config};
    PriorComponent *components = nullptr;
    if (status == RELOCD_OK)
        status = compute_prior_components(context, &request, &components);
    request.components = components;
    request.component_count = config->prior_count;
    if (status == RELOCD_OK)
        status = search_maps(context, &request, result);
    memory_free(components);
    merged_perception_free(&merged);
    return status;
}
