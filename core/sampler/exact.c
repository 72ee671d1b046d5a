// An exact envelope is sampled in layers of density, which need no test of which box contains a
// pose. The layer above the threshold comes from the boxes, that between the threshold and the
// first level's outside bound from that level, and so on down to the remainder, which comes from
// the root.
#include "core/sampler/exact.h"

#include "core/base/log_space.h"
#include "core/base/vector_math.h"

typedef struct {
    double cumulative;
    const Box *box; // nullptr for a layer below the threshold
    uint16_t envelope, layer;
    uint32_t guide; // in part i of n: the first part whose cumulative mass exceeds i / n of all
} Part;

struct Proposer {
    const Envelope *envelopes;
    size_t envelope_count;
    double log_scale;
    size_t count;
    Part parts[];
};

// Returns a layer's interval of log densities. The layer after the last level's covers the root.
static Interval get_layer(const Envelope *envelope, size_t layer) {
    return (Interval){
        layer < envelope->level_count ? envelope->levels[layer].outside_bound : -INFINITY,
        layer > 0 ? envelope->levels[layer - 1].outside_bound : envelope->log_threshold};
}

static double get_layer_log_mass(const Envelope *envelope, size_t layer) {
    const Interval log_densities = get_layer(envelope, layer);
    const double volume = layer < envelope->level_count
                              ? envelope_level_get_volume(&envelope->levels[layer])
                              : box_volume(&envelope->density->root);
    return log_densities.high + log(volume * -expm1(log_densities.low - log_densities.high));
}

static void add_part(Proposer *proposer, Part part, double log_mass) {
    if (log_mass == -INFINITY)
        return;
    part.cumulative = log_mass;
    proposer->parts[proposer->count++] = part;
    proposer->log_scale = max_double(proposer->log_scale, log_mass);
}

static void build_guide_table(Proposer *proposer) {
    Part *parts = proposer->parts;
    double total = 0;
    for (size_t i = 0; i < proposer->count; i++) {
        const double log_fraction = parts[i].cumulative - proposer->log_scale;
        total += log_fraction > -40 ? exp(log_fraction) : 0;
        parts[i].cumulative = total;
    }
    const double step = total / (double)proposer->count;
    for (uint32_t i = 0, first = 0; i < proposer->count; i++) {
        while (parts[first].cumulative <= i * step)
            first++;
        parts[i].guide = first;
    }
}

Status proposer_create(const Context *context, const Envelope *envelopes, size_t count,
                       Proposer **proposer) {
    size_t parts = count;
    for (size_t e = 0; e < count; e++)
        parts += envelopes[e].boxes.count + envelopes[e].level_count;
    Proposer *created = context_allocate(context, 1, sizeof *created + parts * sizeof(Part));
    if (!created)
        return RELOCD_OUT_OF_MEMORY;
    *created = (Proposer){.envelopes = envelopes, .envelope_count = count, .log_scale = -INFINITY};
    for (size_t e = 0; e < count; e++) {
        const Envelope *envelope = &envelopes[e];
        for (size_t i = 0; i < envelope->boxes.count; i++) {
            const Box *box = &envelope->boxes.items[i];
            add_part(created, (Part){.box = box, .envelope = (uint16_t)e},
                     box->log_upper_bound + box->log_volume);
        }
        const size_t layer_count = envelope->is_exact && envelope->log_threshold > -INFINITY
                                       ? envelope->level_count + 1
                                       : 0;
        for (size_t layer = 0; layer < layer_count; layer++)
            add_part(created, (Part){.envelope = (uint16_t)e, .layer = (uint16_t)layer},
                     get_layer_log_mass(envelope, layer));
    }
    if (created->count == 0) {
        memory_free(created);
        return RELOCD_IMPOSSIBLE;
    }
    build_guide_table(created);
    *proposer = created;
    return RELOCD_OK;
}

void proposer_destroy(Proposer *proposer) {
    memory_free(proposer);
}

double proposer_log_mass(const Proposer *proposer) {
    return proposer->log_scale + log(proposer->parts[proposer->count - 1].cumulative);
}

static const Part *draw_part(const Proposer *proposer, Random *random) {
    const Part *last = &proposer->parts[proposer->count - 1];
    const double variate = random_unit(random);
    const size_t slot = min_size((size_t)(variate * (double)proposer->count), proposer->count - 1);
    const Part *part = &proposer->parts[proposer->parts[slot].guide];
    while (part < last && part->cumulative <= variate * last->cumulative)
        part++;
    return part;
}

static Pose draw_pose(const Envelope *envelope, const Part *part, Random *random) {
    const Density *density = envelope->density;
    if (part->box || part->layer == envelope->level_count)
        return box_draw(part->box ? part->box : &density->root, density->axis, random);
    const EnvelopeLevel *level = &envelope->levels[part->layer];
    const Box box = {.centre = level->centres[random_below(random, level->count)],
                     .half = level->half};
    return box_draw(&box, density->axis, random);
}

// A draw from below the threshold is almost always rejected. Drawing its acceptance threshold first
// lets the density establish that cheaply.
static double draw_log_threshold(const Envelope *envelope, const Part *part, Random *random) {
    if (part->box)
        return -INFINITY;
    const Interval log_densities = get_layer(envelope, part->layer);
    return log_densities.high +
           log(random_between(random, exp(log_densities.low - log_densities.high), 1));
}

static double acceptance(const Envelope *envelope, const Box *box, double log_thresholds,
                         double log_density) {
    if (!box)
        return log_density > log_thresholds;
    const double fraction_below_threshold =
        envelope->is_exact ? exp(envelope->log_threshold - box->log_upper_bound) : 0;
    return clamp(exp(log_density - box->log_upper_bound) - fraction_below_threshold, 0, 1);
}

void proposer_draw(const Proposer *proposer, Random *random, Proposal *proposals, size_t count) {
    const Part *parts[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        const Part *part = draw_part(proposer, random);
        parts[i] = part;
        proposals[i].box = part->box;
        proposals[i].envelope = part->envelope;
        proposals[i].pose = draw_pose(&proposer->envelopes[part->envelope], part, random);
    }
    for (size_t e = 0; e < proposer->envelope_count; e++) {
        const Envelope *envelope = &proposer->envelopes[e];
        Pose poses[BATCH_SIZE];
        double log_thresholds[BATCH_SIZE];
        size_t indices[BATCH_SIZE];
        size_t own_count = 0;
        for (size_t i = 0; i < count; i++) {
            poses[own_count] = proposals[i].pose;
            indices[own_count] = i;
            own_count += proposals[i].envelope == e;
        }
        if (own_count == 0)
            continue;
        for (size_t k = 0; k < own_count; k++)
            log_thresholds[k] = draw_log_threshold(envelope, parts[indices[k]], random);
        double log_densities[BATCH_SIZE];
        envelope->density->evaluate(envelope->density->user_data, poses, own_count, log_thresholds,
                                    log_densities);
        for (size_t k = 0; k < own_count; k++) {
            proposals[indices[k]].log_density = log_densities[k];
            proposals[indices[k]].acceptance = acceptance(envelope, proposals[indices[k]].box,
                                                          log_thresholds[k], log_densities[k]);
        }
    }
}

void exact_draw(const Proposer *proposer, Random *random, const Context *context, Draws *draws) {
    for (size_t batch = 0; draws->count < draws->requested_count; batch++) {
        if (batch % 8 == 0 && context_is_cancelled(context))
            break;
        Proposal proposals[BATCH_SIZE];
        proposer_draw(proposer, random, proposals, BATCH_SIZE);
        for (size_t i = 0; i < BATCH_SIZE && draws->count < draws->requested_count; i++) {
            draws->proposals++;
            if (random_unit(random) >= proposals[i].acceptance)
                continue;
            if (draws->envelopes)
                draws->envelopes[draws->count] = proposals[i].envelope;
            draws->poses[draws->count++] = proposals[i].pose;
        }
    }
}
