// The evidence rule: how patches weigh one pose against another.
//
// A patch of a scan on a grid is a hit or a miss. Any other patch is scored by the sensor model.
#pragma once

#include "core/base/gaussian.h"
#include "core/filter/patches.h"
#include "core/model/likelihood.h"
#include "core/model/ray_march.h"

// Patches in the current robot frame, bound to a map.
typedef struct {
    Rays surfaces;      // each ray's `extra_sigma` is from its age, and its `weight` from its type
    double *tolerances; // the largest residual of a hit, for each of `surfaces`, in metres
    RayMarch march;
    Perception features;            // the other patches
    Likelihood *feature_likelihood; // or nullptr
    Point *points;
    Observation *observations;
    Likelihood *surface_likelihood; // or nullptr; only for evidence_refine_pose
} Evidence;

typedef struct {
    const Context *context;
    const Map *map;
    const ModelConfig *model;
    const Window *window;
} EvidenceConfig;

// The caller frees `evidence`, also after a failure. It must not be moved.
Status evidence_init(Evidence *evidence, const EvidenceConfig *config, const Patches *patches);
void evidence_free(Evidence *evidence);

// Prepares evidence_refine_pose.
Status evidence_enable_refinement(Evidence *evidence, const EvidenceConfig *config);

// Returns the pose near `prior` at which the patches fit best.
Pose evidence_refine_pose(const Evidence *evidence, const Gaussian *prior);

typedef struct {
    double patch_count, miss_count, crossing_count; // of the surfaces, weighted
    double cost;           // of the misses and of rays through walls, in misses
    double log_likelihood; // of the features
} PatchScore;

// `openings` are those of the component so far, in the distance field's coordinates, and are
// updated.
PatchScore evidence_score_pose(const Evidence *evidence, Pose pose,
                               Point openings[RELOCD_OPENING_COUNT]);

// Records the surfaces' hits and misses at the pose that fits them best.
void window_count_misses(Window *window, PatchScore best);

// Returns the log weight of `score`, up to a constant. A miss costs more where the window's hits
// and misses show the map to be accurate.
double window_weigh_score(const Window *window, PatchScore score);
