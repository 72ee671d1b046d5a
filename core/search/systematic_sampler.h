// Systematic sampling of a stream of boxes. A light box is kept with a probability proportional to
// its mass, and then represents its dropped neighbours in the stream.
#pragma once

#include "core/base/box.h"

typedef struct {
    double log_mass_resolution; // of a box that is always kept
    double accumulated;         // the probabilities summed since the last kept box
} SystematicSampler;

static inline SystematicSampler make_systematic_sampler(double log_mass_resolution) {
    return (SystematicSampler){log_mass_resolution, 0.5};
}

// Adds the weight of a kept box to its `log_volume`. A box with a low centre may contain a mode, so
// it is also always kept if its bound allows 100 times the mass resolution.
static inline bool systematic_sampler_keeps(SystematicSampler *sampler, Box *box) {
    const double max_hidden_nats = 4.6; // a factor of 100
    const double min_log_probability = -14;
    const double log_mass =
        max_double(box->log_density, box->log_upper_bound - max_hidden_nats) + box->log_volume;
    const double log_probability = min_double(log_mass - sampler->log_mass_resolution, 0);
    sampler->accumulated += log_probability > min_log_probability ? exp(log_probability) : 0;
    if (sampler->accumulated < 1)
        return false;
    sampler->accumulated -= 1;
    box->log_volume -= log_probability;
    return true;
}

static inline void boxes_subsample(Boxes *boxes, double log_mass_resolution) {
    SystematicSampler sampler = make_systematic_sampler(log_mass_resolution);
    size_t count = 0;
    for (size_t i = 0; i < boxes->count; i++)
        if (systematic_sampler_keeps(&sampler, &boxes->items[i]))
            boxes->items[count++] = boxes->items[i];
    boxes->count = count;
}

// Subsamples the boxes if there are more than `max_count`. Returns false if that frees too little.
static inline bool boxes_limit(Boxes *boxes, size_t max_count, double log_mass_resolution) {
    if (boxes->count <= max_count)
        return true;
    boxes_subsample(boxes, log_mass_resolution);
    return boxes->count <= max_count / 4 * 3;
}
