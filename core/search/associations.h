// Bounds the children of one box from a list of possible associations between terms and landmarks.
// Each child inherits those that remain possible in it, so the index is not searched again.
#pragma once

#include "core/model/landmark_terms.h"

typedef struct {
    const Candidate *landmark;
    size_t term;
} Association;

constexpr int CHILD_POSITION_COUNT = BOX_CHILDREN / 2;

// One number for each child.
typedef struct {
    alignas(64) double of[BOX_CHILDREN];
} ChildValues;

typedef struct {
    ChildValues mahalanobis_squared, min_mahalanobis_squared;
    Point map_direction[2]; // the term's direction at each heading
} TermScratch;

typedef struct {
    const Association *items; // a term is an outlier for all other landmarks
    size_t count;
    ChildValues *min_mahalanobis_squared; // written for each item
    TermScratch *scratch;                 // one for each term
} Associations;

// Sets `log_upper_bound` and `log_density` of all BOX_CHILDREN children, which have equal size.
// Those of the second half differ from those of the first only in heading.
KERNEL_DECLARE(void, associations_bound,
               (const LandmarkTerms *terms, const Associations *associations, Box *children));
