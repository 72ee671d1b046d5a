#include "api/maps/source.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool map_source_allocate_grid(MapSource *source, size_t width, size_t height, Problem *problem) {
    source->kind = MAP_GRID;
    source->grid.width = (int)width;
    source->grid.height = (int)height;
    size_t cell_count = 0;
    source->grid.cells = ckd_mul(&cell_count, width, height) ? nullptr : malloc(cell_count);
    return source->grid.cells || problem_raise_out_of_memory(problem);
}

bool map_source_allocate_landmarks(MapSource *source, size_t count, Problem *problem) {
    source->kind = MAP_LANDMARKS;
    source->landmark_count = count;
    source->landmarks = calloc(count, sizeof *source->landmarks);
    return source->landmarks || problem_raise_out_of_memory(problem);
}

bool map_source_link_ids(MapSource *source, Problem *problem) {
    if (source->ids.failed)
        return problem_raise_out_of_memory(problem);
    const char *id = source->ids.data;
    for (size_t i = 0; i < source->landmark_count; i++, id += strlen(id) + 1)
        source->landmarks[i].id = *id ? id : nullptr;
    return true;
}

void map_source_add_warning(MapSource *source, const char *format, ...) {
    if (source->warning_count == MAP_MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not model the va_start of C23.
    (void)vsnprintf(source->warnings[source->warning_count++], MAP_WARNING_CAPACITY, format,
                    arguments);
    va_end(arguments);
}

relocd_map *map_source_create_map(MapSource *source, const char *pointer, Problem *problem) {
    relocd_map *map = nullptr;
    const relocd_map_layers layers = {.grid = source->kind == MAP_GRID ? &source->grid : nullptr,
                                      .landmarks = source->landmarks,
                                      .landmark_count = source->landmark_count};
    // A cached map outlives its request, so it takes the default context, which has no quota.
    const relocd_status status = relocd_map_create(nullptr, &layers, &map);
    free(source->grid.cells);
    source->grid.cells = nullptr;
    if (status == RELOCD_IMPOSSIBLE)
        problem_raise(problem, (ErrorCode){422, "no_free_cell"}, pointer,
                      "The map has no free cell, so no robot can stand on it. Check `negate` and "
                      "`free_thresh`, and that it is a map of obstacles, not a speed or keep-out "
                      "mask.");
    if (status == RELOCD_TOO_LARGE)
        problem_raise(problem, ERROR_TOO_LARGE, pointer,
                      "The map is too large to prepare. Crop it, or use a coarser resolution.");
    return problem_check(problem, status) ? map : nullptr;
}

void map_source_free(MapSource *source) {
    free(source->grid.cells);
    free(source->landmarks);
    buffer_free(&source->ids);
    *source = (MapSource){};
}
