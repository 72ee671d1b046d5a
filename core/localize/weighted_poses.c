#include "core/localize/weighted_poses.h"

#include "core/sampler/exact.h"

// A box's centre is unreliable if the box is this large and, without a grid, its bound this loose.
constexpr double LARGE_SIDE_METRES = 0.03;
constexpr double LOOSE_BOUND_NATS = 2;
// Unreliable boxes matter only if their bounds, or their centres, sum to this fraction of the
// total.
constexpr double MIN_BOUND_FRACTION = 20;
constexpr double MIN_CENTRE_FRACTION = 0.02;
// The largest fraction of the total that one draw may represent: by the bounds, and by the centres.
constexpr double MAX_DRAW_BOUND_FRACTION = 0.005;
constexpr double MAX_DRAW_MASS_FRACTION = 0.0003;
// Of its box's sides. Without a size, a cluster of one or two draws would have a singular
// covariance.
constexpr double DRAW_SIZE_FRACTION = 0.25;
constexpr double NEGLIGIBLE_PROBABILITY = 1e-7; // a lighter pose is summed, but not listed
constexpr double UNDERFLOW_THRESHOLD_NATS = -30;

constexpr int MAX_DRAW_COUNT = 300000;
constexpr int DEADLINE_CHECK_INTERVAL = 16 * BATCH_SIZE;

static bool reserve_poses(const Context *context, WeightedPoses *poses, size_t extra_count) {
    WeightedPose *items = array_reserve(context, poses->items, &poses->capacity,
                                        poses->count + extra_count + 1, sizeof *items);
    poses->items = items ? items : poses->items;
    return items;
}

static void add_pose(WeightedPoses *poses, WeightedPose pose) {
    poses->probability += pose.probability;
    poses->items[poses->count] = pose;
    poses->count += pose.probability > NEGLIGIBLE_PROBABILITY;
}

static double get_mass_fraction(const WeightedPosesConfig *config, double log_mass) {
    return log_mass > config->log_total + UNDERFLOW_THRESHOLD_NATS
               ? exp(log_mass - config->log_total)
               : 0;
}

static Status add_centres(const Context *context, WeightedPoses *poses,
                          const WeightedPosesConfig *config, const Box *boxes, size_t count) {
    if (!reserve_poses(context, poses, count))
        return RELOCD_OUT_OF_MEMORY;
    for (const Box *box = boxes; box < boxes + count; box++)
        add_pose(poses,
                 (WeightedPose){box->centre,
                                get_mass_fraction(config, box->log_density + box->log_volume),
                                box->log_density, (float)max_double(box->half.x, box->half.y),
                                (float)box->half.theta, config->map_index});
    return RELOCD_OK;
}

static Status add_draws(WeightedPoses *poses, const WeightedPosesConfig *config,
                        const Envelope *envelope, const Context *context, bool *complete) {
    Proposer *proposer = nullptr;
    Status status = proposer_create(context, envelope, 1, &proposer);
    if (status != RELOCD_OK)
        return status;
    const double bound_fraction = get_mass_fraction(config, proposer_log_mass(proposer));
    const double requested_count =
        max_double(bound_fraction / MAX_DRAW_BOUND_FRACTION,
                   get_mass_fraction(config, envelope->log_estimate) / MAX_DRAW_MASS_FRACTION);
    const size_t count =
        BATCH_SIZE * (1 + (size_t)min_double(requested_count, MAX_DRAW_COUNT) / BATCH_SIZE);
    Random random = random_seeded(0);
    for (size_t done = 0; done < count && status == RELOCD_OK; done += BATCH_SIZE) {
        if (done % DEADLINE_CHECK_INTERVAL == 0 && context_is_cancelled(context)) {
            *complete = false;
            break;
        }
        Proposal draws[BATCH_SIZE];
        proposer_draw(proposer, &random, draws, BATCH_SIZE);
        status = reserve_poses(context, poses, BATCH_SIZE) ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
        for (const Proposal *draw = draws; draw < draws + BATCH_SIZE && status == RELOCD_OK; draw++)
            add_pose(
                poses,
                (WeightedPose){
                    draw->pose, bound_fraction * draw->acceptance / (double)count,
                    draw->log_density,
                    (float)(DRAW_SIZE_FRACTION * max_double(draw->box->half.x, draw->box->half.y)),
                    (float)(DRAW_SIZE_FRACTION * draw->box->half.theta), config->map_index});
    }
    proposer_destroy(proposer);
    return status;
}

// Moves the unreliable boxes to the front, and returns an envelope that borrows them. It is empty
// if they do not matter.
static Envelope gather_unreliable(const WeightedPosesConfig *config, Envelope *envelope) {
    Box *boxes = envelope->boxes.items;
    size_t count = 0;
    double bound_sum = 0;
    double centre_sum = 0;
    for (size_t i = 0; i < envelope->boxes.count; i++) {
        const Box box = boxes[i];
        if (2 * box_longest_half(&box, envelope->density->rotation_radius) <= LARGE_SIDE_METRES ||
            (box.log_upper_bound - box.log_density <= LOOSE_BOUND_NATS && !config->on_grid))
            continue;
        bound_sum += get_mass_fraction(config, box.log_upper_bound + box.log_volume);
        centre_sum += get_mass_fraction(config, box.log_density + box.log_volume);
        boxes[i] = boxes[count];
        boxes[count++] = box;
    }
    count = bound_sum > MIN_BOUND_FRACTION || centre_sum > MIN_CENTRE_FRACTION ? count : 0;
    return (Envelope){.density = envelope->density,
                      .boxes = {boxes, count, count},
                      .log_estimate = config->log_total + log(centre_sum)};
}

Status weighted_poses_add(WeightedPoses *poses, const WeightedPosesConfig *config,
                          Envelope *envelope, const Context *context) {
    if (envelope->boxes.count == 0)
        return RELOCD_OK;
    const Envelope unreliable = gather_unreliable(config, envelope);
    const WeightedPoses before = *poses;
    bool is_drawn = unreliable.boxes.count > 0;
    const Status status =
        is_drawn ? add_draws(poses, config, &unreliable, context, &is_drawn) : RELOCD_OK;
    if (!is_drawn) { // after cancellation, the centres are better than a part of the draws
        poses->count = before.count;
        poses->probability = before.probability;
    }
    const size_t first = is_drawn ? unreliable.boxes.count : 0;
    return status == RELOCD_OK ? add_centres(context, poses, config, envelope->boxes.items + first,
                                             envelope->boxes.count - first)
                               : status;
}
