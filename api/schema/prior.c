#include "api/schema/prior.h"

#include "api/schema/geometry.h"
#include "api/schema/map_selection.h"

#include <string.h>

// Returns RELOCD_ANY_MAP if no map has the id `name`.
static size_t find_map_index(const char *name, const MapReference *maps, size_t map_count) {
    for (size_t i = 0; i < map_count; i++)
        if (maps[i].id && strcmp(maps[i].id, name) == 0)
            return i;
    return RELOCD_ANY_MAP;
}

static size_t read_map_index(Field prior, const MapReference *maps, size_t map_count) {
    const Field map = field_get(prior, "map");
    // Another system's name for a map need not be an id here.
    if (!field_is_present(map))
        return find_map_index(read_pose_map_name(field_get(prior, "pose")), maps, map_count);
    const char *id = read_map_id(map);
    const size_t index = find_map_index(id, maps, map_count);
    if (index == RELOCD_ANY_MAP)
        field_fail(map, "is '%s', which is not among the request's `map` or `maps`", id);
    return index;
}

static relocd_prior read_prior(Field field, const MapReference *maps, size_t map_count) {
    relocd_prior prior = {};
    // With `header`, a PoseWithCovarianceStamped is a prior as it is.
    field_expect_object(field, "pose covariance confidence map header");
    field_reject_members(field_get(field, "pose"), "confidence", "beside `pose`");
    read_gaussian(field, &prior.pose);
    prior.confidence = field_read_number_or(field_get(field, "confidence"), MIN_PRIOR_CONFIDENCE,
                                            MAX_PRIOR_CONFIDENCE, RELOCD_DEFAULT_PRIOR_CONFIDENCE);
    prior.map_index = read_map_index(field, maps, map_count);
    return prior;
}

const relocd_prior *read_priors(RequestContext *context, Field body, const MapReference *maps,
                                size_t map_count, size_t *prior_count) {
    const Field field = field_get(body, "prior");
    const bool is_list = field_get_kind(field) == FIELD_ARRAY;
    const size_t count =
        is_list ? field_count_items(field, 0, MAX_PRIORS) : (size_t)field_is_present(field);
    relocd_prior *priors = count > 0 ? request_allocate(context, count, sizeof *priors) : nullptr;
    *prior_count = priors ? count : 0;
    Field item = is_list ? field_get_first(field) : field;
    for (size_t i = 0; i < *prior_count; i++, item = field_get_next(item))
        priors[i] = read_prior(item, maps, map_count);
    return priors;
}
