// Looks up landmarks by position (a k-d tree) and by id.
#pragma once

#include "core/base/context.h"

typedef relocd_landmark Landmark;
typedef struct LandmarkIndex LandmarkIndex;

typedef struct {
    Point at;
    // The log of the landmark density around it, relative to that in the map's sparser parts.
    double log_relative_density;
} Candidate;

typedef struct {
    const Candidate *items;
    size_t count;
} Candidates;

// nullptr if out of memory. The landmarks' ids must outlive the index.
LandmarkIndex *landmark_index_create(const Context *context, const Landmark *landmarks,
                                     size_t count);
void landmark_index_destroy(LandmarkIndex *index);
size_t landmark_index_count_bytes(const LandmarkIndex *index);

Candidates landmark_index_get_all(const LandmarkIndex *index);

// Returns the landmarks with `id`, perhaps none. Their relative density is 0, as the id identifies
// them.
Candidates landmark_index_find_by_id(const LandmarkIndex *index, const char *id);

// Ids have ranks in their sorted order. Returns that of `id`, or SIZE_MAX if no landmark has it.
size_t landmark_index_find_rank(const LandmarkIndex *index, const char *id);

// Returns the id with `rank`, or nullptr if there is none.
const char *landmark_index_get_id(const LandmarkIndex *index, size_t rank);

bool landmark_index_has_ids(const LandmarkIndex *index);

// Receives fewer than 64 landmarks, and returns the remaining search radius, or a negative one to
// stop.
typedef double (*Visitor)(void *user_data, Candidates candidates);

// Passes to `visit` every landmark within `radius` of `centre`, and some others, roughly nearest
// first.
void landmark_index_search(const LandmarkIndex *index, Point centre, double radius, Visitor visit,
                           void *user_data);
