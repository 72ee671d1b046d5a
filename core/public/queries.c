// Entry points for maps, likelihoods, global localization and simulation.
#include "core/localize/localize.h"
#include "core/model/likelihood.h"
#include "core/public/entry.h"
#include "core/sim/simulation.h"
#include "core/sim/world.h"

Status relocd_map_create(const Context *context, const relocd_map_layers *layers, Map **map) {
    *map = nullptr;
    if (relocd_validate_context(context) || relocd_validate_map_layers(layers))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    return map_create(&resolved, layers, map);
}

Status relocd_likelihood_create(const Context *context, const Map *map,
                                const Perception *perception, const ModelConfig *model,
                                Likelihood **likelihood) {
    *likelihood = nullptr;
    if (!map || relocd_validate_context(context) || relocd_validate_perception(perception) ||
        relocd_validate_model_config(model))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    return likelihood_create(&resolved, map, perception, model, nullptr, likelihood);
}

Status relocd_localize(const Context *context, const Map *const *maps, size_t map_count,
                       const Perception *perception, const LocalizeConfig *config,
                       LocalizationResult *result) {
    *result = (LocalizationResult){};
    bool are_maps_valid = maps && map_count > 0 && map_count <= UINT16_MAX;
    for (size_t m = 0; are_maps_valid && m < map_count; m++)
        are_maps_valid = maps[m] != nullptr;
    if (!are_maps_valid || relocd_validate_context(context) ||
        relocd_validate_perception(perception) || relocd_validate_localize_config(config) ||
        !are_map_indices_valid(config->priors, config->prior_count, map_count))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    return localize(&resolved, maps, map_count, perception, config, result);
}

Status relocd_simulate(const Context *context, const Map *map, const ScannerConfig *scanner,
                       const Pose *pose, uint64_t seed, relocd_simulation *simulation) {
    *simulation = (relocd_simulation){};
    if (!map || relocd_validate_context(context) || relocd_validate_scanner_config(scanner) ||
        (pose && !is_pose_valid(*pose)))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    return simulate(&resolved, map, scanner, pose, seed, simulation);
}

Status relocd_generate_warehouse(const Context *context, double width, double height,
                                 double resolution, uint64_t seed, Grid *grid) {
    *grid = (Grid){};
    if (relocd_validate_context(context) || !(resolution > 0 && resolution < INFINITY) ||
        !(width >= resolution && height >= resolution))
        return RELOCD_INVALID_ARGUMENT;
    const Context resolved = resolve_context(context);
    return sim_warehouse(&resolved, width, height, resolution, seed, grid);
}
