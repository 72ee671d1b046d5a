#include "core/model/free_space.h"

#include "core/model/scan_geometry.h"

constexpr double MIN_RADIUS_METRES = 0.25;
constexpr double MAX_RADIUS_METRES = 1.5;
// Returns whose unit directions differ by more than this have an unobserved sector between them.
constexpr double MAX_DIRECTION_GAP = 0.09;
constexpr size_t CANDIDATE_RAY_COUNT = 48;
constexpr int CANDIDATES_PER_RAY = 4;
constexpr size_t MAX_CANDIDATES = 2 * CANDIDATE_RAY_COUNT * CANDIDATES_PER_RAY;

typedef struct {
    FreeSpaceDisc items[MAX_CANDIDATES];
    size_t count;
} DiscCandidates;

static bool has_gap_between(const Ray *a, const Ray *b) {
    return square(a->direction.x - b->direction.x) + square(a->direction.y - b->direction.y) >
           square(MAX_DIRECTION_GAP);
}

static void fill_occlusions(const Ray *rays, const Occlusions *occlusions) {
    const size_t count = occlusions->count;
    for (size_t i = 0; i < count; i++) {
        const bool is_beside_gap = has_gap_between(&rays[i], &rays[i > 0 ? i - 1 : count - 1]) ||
                                   has_gap_between(&rays[i], &rays[i + 1 < count ? i + 1 : 0]);
        occlusions->cosine[i] = (float)rays[i].direction.x;
        occlusions->sine[i] = (float)rays[i].direction.y;
        occlusions->start[i] = is_beside_gap ? 0 : (float)rays[i].range;
    }
}

static void add_candidates(const Ray *ray, const Occlusions *occlusions, Isa isa,
                           DiscCandidates *candidates) {
    for (int k = 1; k <= CANDIDATES_PER_RAY && candidates->count < MAX_CANDIDATES; k++) {
        const double range = ray->range * k / (CANDIDATES_PER_RAY + 1);
        const Point offset = {range * ray->direction.x, range * ray->direction.y};
        const double max_radius = min_double(range - ROBOT_RADIUS_METRES, ray->range - range);
        if (max_radius < MIN_RADIUS_METRES)
            continue;
        const double clearance =
            KERNEL_CALL(isa, compute_clearance, occlusions, (float)offset.x, (float)offset.y);
        const double radius = min_double(clearance, max_radius) - ray->extra_sigma;
        if (radius >= MIN_RADIUS_METRES)
            candidates->items[candidates->count++] =
                (FreeSpaceDisc){{ray->origin.x + offset.x, ray->origin.y + offset.y}, radius};
    }
}

// Removes and returns the largest disc, and removes those whose centres it contains.
static FreeSpaceDisc take_largest(DiscCandidates *candidates) {
    FreeSpaceDisc largest = candidates->items[0];
    for (size_t i = 1; i < candidates->count; i++)
        if (candidates->items[i].radius > largest.radius)
            largest = candidates->items[i];
    largest.radius = min_double(largest.radius, MAX_RADIUS_METRES);
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const Point centre = candidates->items[i].centre;
        if (square(centre.x - largest.centre.x) + square(centre.y - largest.centre.y) >
            square(largest.radius))
            candidates->items[count++] = candidates->items[i];
    }
    candidates->count = count;
    return largest;
}

Status find_free_space_discs(const Context *context, const Rays *rays, FreeSpaceDiscs *discs) {
    float *columns = context_allocate(context, rays->count, 3 * sizeof *columns);
    if (!columns)
        return RELOCD_OUT_OF_MEMORY;
    DiscCandidates candidates = {};
    const size_t stride = (rays->count - 1) / CANDIDATE_RAY_COUNT + 1;
    size_t next = stride / 2;
    for (size_t first = 0, end = 0; first < rays->count; first = end) {
        while (end < rays->count && rays->items[end].scan_index == rays->items[first].scan_index)
            end++;
        const Occlusions occlusions = {columns, columns + rays->count, columns + 2 * rays->count,
                                       end - first};
        fill_occlusions(rays->items + first, &occlusions);
        for (; next < end; next += stride)
            add_candidates(&rays->items[next], &occlusions, context->isa, &candidates);
    }
    memory_free(columns);
    discs->count = 0;
    while (candidates.count > 0 && discs->count < MAX_FREE_SPACE_DISCS)
        discs->items[discs->count++] = take_largest(&candidates);
    return RELOCD_OK;
}
