// Gibbs sampling with each conditional drawn by rejection. The envelope is built for the line
// through the chain's pose, so it also works far from any mode: the line is split into segments,
// each with the density's bound, and the heaviest is split again until a proposal is accepted.
#include "core/sampler/chain_method.h"
#include "core/sampler/coordinates.h"

constexpr int CHILD_COUNT = 16;        // that a segment is split into
constexpr int PROPOSALS_PER_SPLIT = 4; // proposals between two splits
constexpr int MAX_SEGMENTS = 4096;
constexpr int MAX_ROUNDS = 1024;

// A segment whose bound is this far above the best density so far is split before any proposal.
constexpr double LOOSE_BOUND_NATS = 3;
// This far below the chain's density, a bound need not be tight.
constexpr double NEGLIGIBLE_NATS = 15;

typedef struct {
    double middle, half, log_upper_bound;
    double mass; // in units of exp(the line's scale)
} Segment;

typedef struct {
    Chains base;
    Pose through;
    int coordinate;
    double log_threshold, best, scale;
    size_t count;
    Segment segments[MAX_SEGMENTS];
} Line;

static void split_segment(Line *line, size_t index) {
    const Density *density = line->base.density;
    const Segment parent = line->segments[index];
    const double half = parent.half / CHILD_COUNT;
    const int coordinate = line->coordinate;
    const Pose sides = {coordinate == ALONG_X ? half : 0, coordinate == ALONG_Y ? half : 0,
                        coordinate == ALONG_THETA ? half : 0};
    Box boxes[CHILD_COUNT];
    double middles[CHILD_COUNT];
    for (int i = 0; i < CHILD_COUNT; i++) {
        middles[i] = parent.middle + (2 * i + 1 - CHILD_COUNT) * half;
        boxes[i] = (Box){.centre = set_coordinate(density, line->through, coordinate, middles[i]),
                         .half = sides};
    }
    density->bound(density->user_data, boxes, CHILD_COUNT, line->log_threshold);
    line->base.evaluations += 2 * CHILD_COUNT;
    line->segments[index] = line->segments[--line->count];
    for (int i = 0; i < CHILD_COUNT; i++) {
        line->best = max_double(line->best, boxes[i].log_density);
        if (boxes[i].log_upper_bound > -INFINITY)
            line->segments[line->count++] =
                (Segment){middles[i], half, boxes[i].log_upper_bound, NAN};
    }
}

// Brings the masses up to date, and returns their sum.
static double update_masses(Line *line, size_t *heaviest) {
    double top = -INFINITY;
    for (size_t i = 0; i < line->count; i++)
        top = max_double(top, line->segments[i].log_upper_bound);
    const bool rescale = !(fabs(top - line->scale) < 200);
    line->scale = rescale ? top : line->scale;
    double total = 0;
    *heaviest = 0;
    for (size_t i = 0; i < line->count; i++) {
        Segment *segment = &line->segments[i];
        if (rescale || isnan(segment->mass))
            segment->mass = segment->half * exp(segment->log_upper_bound - line->scale);
        total += segment->mass;
        *heaviest = segment->mass > line->segments[*heaviest].mass ? i : *heaviest;
    }
    return total;
}

static bool propose_on_line(Line *line, double total, Pose *pose, double *log_density) {
    Chains *chains = &line->base;
    Random *random = &chains->job->random;
    Pose proposals[PROPOSALS_PER_SPLIT];
    double log_thresholds[PROPOSALS_PER_SPLIT];
    double log_densities[PROPOSALS_PER_SPLIT];
    double min_threshold = INFINITY;
    for (int i = 0; i < PROPOSALS_PER_SPLIT; i++) {
        const Segment *segment = line->segments;
        for (double remaining = total * random_unit(random);
             segment + 1 < line->segments + line->count && remaining > segment->mass; segment++)
            remaining -= segment->mass;
        const double offset = segment->middle + segment->half * random_between(random, -1, 1);
        proposals[i] = set_coordinate(chains->density, line->through, line->coordinate, offset);
        log_thresholds[i] = segment->log_upper_bound + log(random_unit(random));
        min_threshold = min_double(min_threshold, log_thresholds[i]);
    }
    target_evaluate(chains->job->target, proposals, PROPOSALS_PER_SPLIT, min_threshold,
                    log_densities);
    chains->evaluations += CHILD_COUNT;
    for (int i = 0; i < PROPOSALS_PER_SPLIT; i++) {
        chains->proposed++;
        if (log_densities[i] > log_thresholds[i]) {
            chains->accepted++;
            *pose = proposals[i];
            *log_density = log_densities[i];
            return true;
        }
    }
    return false;
}

// If no proposal is accepted, the chain stays where it is, which the diagnostics then show.
static void redraw(Line *line, int coordinate, Pose *pose, double *log_density) {
    line->through = *pose;
    line->coordinate = coordinate;
    line->best = *log_density;
    line->log_threshold = *log_density - NEGLIGIBLE_NATS;
    line->scale = NAN;
    line->count = 1;
    line->segments[0] = (Segment){.half = get_coordinate_limit(line->base.density, coordinate)};
    size_t heaviest = 0;
    for (int round = 0; round < MAX_ROUNDS && !sampling_should_stop(line->base.job, CHILD_COUNT);
         round++) {
        const bool has_capacity = line->count + CHILD_COUNT <= MAX_SEGMENTS;
        if (has_capacity)
            split_segment(line, heaviest);
        if (line->count == 0)
            return;
        const double total = update_masses(line, &heaviest);
        const bool is_loose =
            line->segments[heaviest].log_upper_bound > line->best + LOOSE_BOUND_NATS;
        if (!(has_capacity && is_loose) && propose_on_line(line, total, pose, log_density))
            return;
    }
}

static void sweep(Chains *chains, ChainStates *states) {
    for (size_t i = 0; i < states->count; i++)
        for (int coordinate = 0; coordinate < COORDINATES; coordinate++)
            redraw((Line *)chains, coordinate, &states->poses[i], &states->log_densities[i]);
}

const ChainMethod GIBBS_REJECTION = {.size = sizeof(Line),
                                     .step_cost = COORDINATES * 4 * CHILD_COUNT,
                                     .default_step_count = 30,
                                     .default_length = 24,
                                     .step = sweep};
