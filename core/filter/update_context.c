#include "core/filter/update_context.h"

#include "core/model/scan_preprocessing.h"

// The map's error, relative to a cell's side or to the standard deviation of a landmark's range.
// The errors of the landmarks in view average out, but not those of repeated observations of one.
constexpr double MAP_SIGMA_CELLS = 0.5;
constexpr double MAP_SIGMA_RANGE_FRACTION = 0.45;
// A map's heading error is that of walls at least this far away.
constexpr double MIN_MAP_RADIUS_METRES = 3;

Status update_set_perception(UpdateContext *update, const Perception *perception) {
    BeliefState *state = update->state;
    Status status = likelihood_create(update->context, update->map, perception,
                                      &state->config.model, nullptr, &update->likelihood);
    if (status != RELOCD_OK)
        return status == RELOCD_IMPOSSIBLE ? RELOCD_OK : status;
    update->perception = perception;
    update->report.perceived = true;

    const LandmarkTerms *landmarks = likelihood_get_landmark_terms(update->likelihood);
    if (landmarks)
        state->map_sigma =
            MAP_SIGMA_RANGE_FRACTION * landmarks->items->sigma / sqrt((double)landmarks->count);
    else if (update->map->grid_layer)
        state->map_sigma = MAP_SIGMA_CELLS * update->map->grid_layer->grid.resolution;
    state->map_sigma_theta =
        state->map_sigma / max_double(likelihood_get_traits(update->likelihood)->rotation_radius,
                                      MIN_MAP_RADIUS_METRES);

    const FieldTerms *terms = likelihood_get_field_terms(update->likelihood);
    const bool has_all_rays =
        terms && perception->point_count == 0 && perception->observation_count == 0;
    if (!has_all_rays)
        status = rays_from_perception(update->context, perception, &update->own_rays);
    update->rays = has_all_rays ? terms->rays : &update->own_rays;
    if (!landmarks)
        update->wall_direction = find_wall_direction(update->rays);
    return status;
}

void update_observe_patches(UpdateContext *update, Patches *added) {
    Window *window = &update->state->window;
    extract_patches(window, update->map, update->perception, update->rays, update->view);
    window_add_patches(window, update->view, added);
    update->novelty = update->view->count ? (double)added->count / (double)update->view->count : 1;
}

void update_free(UpdateContext *update) {
    mixture_free(&update->mixture);
    mixture_free(&update->proposals);
    memory_free(update->own_rays.items);
    relocd_likelihood_destroy(update->likelihood);
}
