#include "core/map/landmark_index.h"

#include "core/base/random.h"

#include <stdlib.h>
#include <string.h>

constexpr int LEAF_POINTS = 20;
constexpr int MAX_DEPTH = 64;
constexpr int NEIGHBOUR_COUNT = 5;

constexpr double MAX_LOG_RELATIVE_DENSITY = 4;

struct LandmarkIndex {
    // The tree is implicit: node n covers a run of `points`, and nodes 2n and 2n + 1 its halves.
    Candidate *points;
    size_t count;
    Bounds *nodes;
    size_t node_count;

    // The landmarks that have an id, in the order of their ids.
    Landmark *named;
    Candidate *named_points;
    size_t named_count;
};

typedef enum { BY_X, BY_Y, BY_DENSITY } Key;

static double get_key(const Candidate *candidate, Key key) {
    return key == BY_X   ? candidate->at.x
           : key == BY_Y ? candidate->at.y
                         : candidate->log_relative_density;
}

// Quickselect: moves the nth item to its sorted position, with no higher one before it and no lower
// one after.
static void select_nth(Candidate *items, size_t count, size_t nth, Key key) {
    Random random = random_seeded(count);
    for (size_t first = 0, end = count; end - first > 1;) {
        const double pivot = get_key(&items[first + random_below(&random, end - first)], key);
        size_t lower = first;
        size_t higher = end;
        for (size_t i = first; i < higher;) {
            const Candidate item = items[i];
            const double value = get_key(&item, key);
            const size_t to = value < pivot ? lower++ : value > pivot ? --higher : i;
            items[i] = items[to];
            items[to] = item;
            i += value <= pivot;
        }
        if (nth >= lower && nth < higher)
            return;
        first = nth < lower ? first : higher;
        end = nth < lower ? lower : end;
    }
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const Landmark *)a)->id, ((const Landmark *)b)->id);
}

typedef struct {
    size_t node, first, count;
} Subtree;

static Subtree get_child(Subtree subtree, size_t side) {
    const size_t half = subtree.count / 2;
    return side ? (Subtree){2 * subtree.node + 1, subtree.first + half, subtree.count - half}
                : (Subtree){2 * subtree.node, subtree.first, half};
}

static void build_tree(LandmarkIndex *index) {
    Subtree stack[MAX_DEPTH] = {{1, 0, index->count}};
    for (size_t depth = 1; depth > 0;) {
        const Subtree subtree = stack[--depth];
        Candidate *points = index->points + subtree.first;
        Bounds bounds = bounds_empty();
        for (size_t i = 0; i < subtree.count; i++)
            bounds_include(&bounds, points[i].at);
        index->nodes[subtree.node] = bounds;
        if (subtree.count <= LEAF_POINTS)
            continue;
        const bool is_wide = interval_length(bounds.x) >= interval_length(bounds.y);
        select_nth(points, subtree.count, subtree.count / 2, is_wide ? BY_X : BY_Y);
        stack[depth++] = get_child(subtree, 0);
        stack[depth++] = get_child(subtree, 1);
    }
}

typedef struct {
    Point centre;
    double nearest[NEIGHBOUR_COUNT +
                   1]; // squared distances, ascending; the first is to the landmark itself
} Neighbourhood;

static double visit_neighbours(void *user_data, Candidates candidates) {
    Neighbourhood *neighbourhood = user_data;
    for (size_t i = 0; i < candidates.count; i++) {
        const Point at = candidates.items[i].at;
        double squared =
            square(at.x - neighbourhood->centre.x) + square(at.y - neighbourhood->centre.y);
        for (size_t k = 0; k <= NEIGHBOUR_COUNT; k++) {
            const double smaller = min_double(neighbourhood->nearest[k], squared);
            squared = max_double(neighbourhood->nearest[k], squared);
            neighbourhood->nearest[k] = smaller;
        }
    }
    return neighbourhood->nearest[NEIGHBOUR_COUNT] > 0
               ? sqrt(neighbourhood->nearest[NEIGHBOUR_COUNT])
               : -1;
}

// Uses named_points as scratch.
static void compute_relative_densities(LandmarkIndex *index) {
    const size_t count = index->count;
    if (count <= NEIGHBOUR_COUNT)
        return;
    for (size_t i = 0; i < count; i++) {
        Neighbourhood neighbourhood = {.centre = index->points[i].at};
        for (size_t k = 0; k <= NEIGHBOUR_COUNT; k++)
            neighbourhood.nearest[k] = INFINITY;
        landmark_index_search(index, neighbourhood.centre, INFINITY, visit_neighbours,
                              &neighbourhood);
        index->points[i].log_relative_density =
            -log(neighbourhood.nearest[NEIGHBOUR_COUNT] + 1e-12);
    }
    memcpy(index->named_points, index->points, count * sizeof *index->points);
    select_nth(index->named_points, count, count / 4, BY_DENSITY);
    const double log_sparse_density = index->named_points[count / 4].log_relative_density;
    for (size_t i = 0; i < count; i++)
        index->points[i].log_relative_density =
            clamp(index->points[i].log_relative_density - log_sparse_density, 0,
                  MAX_LOG_RELATIVE_DENSITY);
}

LandmarkIndex *landmark_index_create(const Context *context, const Landmark *landmarks,
                                     size_t count) {
    LandmarkIndex *index = context_allocate_zeroed(context, 1, sizeof *index);
    if (!index)
        return nullptr;
    index->count = count;
    index->node_count = 2;
    while (index->node_count / 2 * LEAF_POINTS < count)
        index->node_count *= 2;
    index->points = context_allocate(context, count, sizeof *index->points);
    index->nodes = context_allocate(context, index->node_count, sizeof *index->nodes);
    index->named = context_allocate(context, count, sizeof *index->named);
    index->named_points = context_allocate(context, count, sizeof *index->named_points);
    if (!index->points || !index->nodes || !index->named || !index->named_points) {
        landmark_index_destroy(index);
        return nullptr;
    }
    for (size_t i = 0; i < count; i++) {
        index->points[i] = (Candidate){landmarks[i].position, 0};
        if (landmarks[i].id)
            index->named[index->named_count++] = landmarks[i];
    }
    build_tree(index);
    compute_relative_densities(index);
    qsort(index->named, index->named_count, sizeof *index->named, compare_ids);
    for (size_t i = 0; i < index->named_count; i++)
        index->named_points[i] = (Candidate){index->named[i].position, 0};
    return index;
}

void landmark_index_destroy(LandmarkIndex *index) {
    if (!index)
        return;
    memory_free(index->points);
    memory_free(index->nodes);
    memory_free(index->named);
    memory_free(index->named_points);
    memory_free(index);
}

size_t landmark_index_count_bytes(const LandmarkIndex *index) {
    return index->count * (2 * sizeof(Candidate) + sizeof(Landmark)) +
           index->node_count * sizeof(Bounds);
}

Candidates landmark_index_get_all(const LandmarkIndex *index) {
    return (Candidates){index->points, index->count};
}

// Returns the number of ids that sort before `id` or, if `inclusive`, not after it.
static size_t find_id_rank(const LandmarkIndex *index, const char *id, bool inclusive) {
    size_t low = 0;
    for (size_t high = index->named_count; low < high;) {
        const size_t middle = (low + high) / 2;
        const int order = strcmp(index->named[middle].id, id);
        if (order < 0 || (inclusive && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Candidates landmark_index_find_by_id(const LandmarkIndex *index, const char *id) {
    const size_t first = find_id_rank(index, id, false);
    return (Candidates){index->named_points + first, find_id_rank(index, id, true) - first};
}

size_t landmark_index_find_rank(const LandmarkIndex *index, const char *id) {
    const Candidates candidates = landmark_index_find_by_id(index, id);
    return candidates.count > 0 ? (size_t)(candidates.items - index->named_points) : SIZE_MAX;
}

const char *landmark_index_get_id(const LandmarkIndex *index, size_t rank) {
    return rank < index->named_count ? index->named[rank].id : nullptr;
}

bool landmark_index_has_ids(const LandmarkIndex *index) {
    return index->named_count > 0;
}

static double get_squared_distance(const Bounds *bounds, Point point) {
    return square(point.x - clamp(point.x, bounds->x.low, bounds->x.high)) +
           square(point.y - clamp(point.y, bounds->y.low, bounds->y.high));
}

void landmark_index_search(const LandmarkIndex *index, Point centre, double radius, Visitor visit,
                           void *user_data) {
    Subtree stack[MAX_DEPTH];
    stack[0] = (Subtree){1, 0, index->count};
    for (size_t depth = 1; depth > 0 && radius >= 0;) {
        const Subtree subtree = stack[--depth];
        if (get_squared_distance(&index->nodes[subtree.node], centre) > square(radius))
            continue;
        if (subtree.count <= LEAF_POINTS) {
            radius = visit(user_data, (Candidates){index->points + subtree.first, subtree.count});
            continue;
        }
        const Bounds *halves = &index->nodes[2 * subtree.node];
        const size_t nearer =
            get_squared_distance(&halves[1], centre) < get_squared_distance(&halves[0], centre);
        stack[depth++] = get_child(subtree, 1 - nearer);
        stack[depth++] = get_child(subtree, nearer);
    }
}
