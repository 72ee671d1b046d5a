#include "api/repository/example_maps.h"

#include "api/repository/maps.h"

#include <string.h>

static bool make_warehouse(MapSource *source, Problem *problem) {
    relocd_grid grid;
    if (!problem_check(problem, relocd_generate_warehouse(nullptr, 30, 20, 0.05, 1, &grid)))
        return false;
    const size_t width = (size_t)grid.width, height = (size_t)grid.height;
    const bool allocated = map_source_allocate_grid(source, width, height, problem);
    if (allocated)
        memcpy(source->grid.cells, grid.cells, width * height);
    source->grid.resolution = grid.resolution;
    source->grid.origin = grid.origin;
    relocd_grid_free(&grid);
    return allocated;
}

static bool make_cross(MapSource *source, Problem *problem) {
    static const relocd_landmark cross[] = {
        {{10, 7.5}, nullptr},  {{7.5, 10}, nullptr},  {{10, 10}, nullptr},
        {{12.5, 10}, nullptr}, {{10, 12.5}, nullptr},
    };
    if (!map_source_allocate_landmarks(source, sizeof cross / sizeof *cross, problem))
        return false;
    memcpy(source->landmarks, cross, sizeof cross);
    return true;
}

static StoreStatus add_example(Store *store, MapCache *cache, const char *id,
                               bool (*make)(MapSource *, Problem *)) {

    int64_t version = 0;
    bool exists = false;
    StoreStatus status = store->methods->version(store, COLLECTION_MAPS, id, &version, &exists);
    if (status != STORE_OK || version > 0)
        return status;
    MapSource source = {};
    Buffer summary = {};
    Problem problem = {};
    if (make(&source, &problem))
        status = store_map(store, cache, id, &source, true, &summary, &problem).status;
    map_source_free(&source);
    buffer_free(&summary);
    if (problem_is_raised(&problem))
        return STORE_FULL;
    return status == STORE_CONFLICT ? STORE_OK : status; // another replica stored it
}

StoreStatus store_example_maps(Store *store, MapCache *cache) {
    const StoreStatus status = add_example(store, cache, "warehouse", make_warehouse);
    return status == STORE_OK ? add_example(store, cache, "cross", make_cross) : status;
}
