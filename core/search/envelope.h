// An envelope for rejection sampling, made from the bounds of branch and bound: disjoint boxes,
// each with an upper bound on the density in it.
#pragma once

#include "core/base/context.h"
#include "core/base/density.h"
#include "core/base/status.h"

constexpr int ENVELOPE_MAX_BOXES = 1000000;
constexpr int ENVELOPE_MAX_LEVELS = 5;

// Disjoint boxes of equal size. Outside them the log density is at most `outside_bound`, whatever
// the other levels are.
typedef struct {
    Pose *centres;
    size_t count;
    Pose half;
    double outside_bound;
} EnvelopeLevel;

static inline double envelope_level_get_volume(const EnvelopeLevel *level) {
    return (double)level->count * box_volume(&(Box){.half = level->half});
}

typedef struct {
    const Density *density;
    Boxes boxes;
    double log_threshold; // an upper bound on the log density outside the boxes
    // Whether draws include the mass below `log_threshold`, which makes them exact.
    bool is_exact;
    // Lower the bound outside the boxes in steps, highest first, so that less mass lies under it.
    EnvelopeLevel levels[ENVELOPE_MAX_LEVELS];
    size_t level_count;
    bool coarse;         // much of the mass is in boxes that represent others
    double log_estimate; // of the density's mass in the boxes, by the midpoint rule
} Envelope;

// Makes an envelope of one box over the whole density.
Status envelope_from_root(const Context *context, Envelope *envelope, const Density *density);

// Takes ownership of boxes that are bounded and have their `log_volume`.
void envelope_from_boxes(Envelope *envelope, const Density *density, Boxes boxes,
                         double log_threshold);

void envelope_free(Envelope *envelope);

// Returns the highest `log_density` and the highest bound. The density's maximum lies between them.
Interval envelope_get_peak(const Envelope *envelope);

typedef struct {
    // A box is split while that costs less than the rejections that it saves in this many draws.
    double draws;
    // A box is also split while it holds more than this fraction of the mass; 1 for never.
    double mass_resolution;
    // The log of a competing mass, beside which fine detail matters less; or -INFINITY.
    double log_external_mass;
    // If not 0, `mass_resolution` is ten times finer for a box with a side longer than this, in
    // metres.
    double broad;
    // If not 0, splitting ends successfully once there are this many boxes.
    size_t max_box_count;
    // A box with no half side longer than this is not split.
    Pose min_half;
} RefinementConfig;

// Splits boxes in order of mass. At the box limit it raises `log_threshold`, which drops at most a
// thousandth of the mass. Clears `complete` if cancellation or the box limit ends it early; the
// envelope is then loose, but valid.
Status refine_envelope(Envelope *envelope, const RefinementConfig *refinement_config,
                       const Context *context, bool *complete);
