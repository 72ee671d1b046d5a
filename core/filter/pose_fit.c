#include "core/filter/pose_fit.h"

#include "core/estimate/gauss_newton.h"
#include "core/model/motion.h"

// Gauss-Newton converges from a prior that moves measurements by less than this.
constexpr double BASIN_METRES = 0.1;
constexpr double SEED_SPREAD = 1.4; // standard deviations of the pattern, relative to the prior's
// The default sigma of scans allows for a distorted map, and is about this much wider than the
// noise of a match with the walls nearby.
constexpr double DEFAULT_SIGMA_EXCESS = 1.6;

// The cells of a straight wall form steps, whose gradients give spurious information along it. So
// where the chords of a scan are mostly parallel, the cost is probed along them.
static const Interval CHORD_METRES = {0.4, 1};
constexpr double MIN_PARALLEL_COHERENCE = 0.35;
constexpr double PROBE_DISTANCE_METRES = 0.5;
// The increase that shows a feature. The less certain the position, the more a false one would
// cost.
constexpr double MIN_PROBE_INCREASE_NATS = 1;
constexpr double PROBE_NATS_PER_METRE = 4;
constexpr int MAX_PROBE_STEPS = 4;
constexpr double PROBE_CONVERGENCE_NATS = 0.1;
constexpr size_t PROBE_MEASUREMENT_COUNT = DEFAULT_ENDPOINT_COUNT;

Pose find_best_seed(const Context *context, const Likelihood *likelihood, const Gaussian *prior,
                    SeedConfig config) {
    const size_t seed_count = config.count;
    const Pose hint = pose_compose(prior->mean, config.correction);
    const Covariance covariance = gaussian_get_covariance(prior);
    const double spread =
        sqrt(covariance.at[0][0] + covariance.at[1][1] +
             covariance.at[2][2] * square(likelihood_get_traits(likelihood)->rotation_radius));
    if (spread < BASIN_METRES)
        return hint;
    static const Pose ORIGINS[MAX_SEED_COUNT] = {};
    Pose seeds[MAX_SEED_COUNT];
    double log_likelihoods[MAX_SEED_COUNT];
    const Gaussian pattern = gaussian_scale(*prior, SEED_SPREAD);
    KERNEL_CALL(context->isa, motion_move, &pattern, ORIGINS, seeds, seed_count, &(Random){});
    seeds[0] = prior->mean;
    seeds[1] = hint;
    likelihood_evaluate_without_penalty(likelihood, seeds, seed_count, log_likelihoods);
    size_t best = 0;
    for (size_t i = 0; i < seed_count; i++) {
        log_likelihoods[i] -= square(gaussian_distance(prior, seeds[i])) / 2;
        if (square(seeds[i].x - prior->mean.x) + square(seeds[i].y - prior->mean.y) <
            square(config.min_distance))
            log_likelihoods[i] = -INFINITY;
        best = log_likelihoods[i] > log_likelihoods[best] ? i : best;
    }
    return seeds[best];
}

Point find_wall_direction(const Rays *rays) {
    // Directions are averaged with doubled angles, so that opposite ones agree.
    Point sum = {};
    double chord_count = 0;
    const Ray *start = rays->items;
    for (const Ray *ray = rays->items; ray < rays->items + rays->count; ray++) {
        const Point chord = {ray->end.x - start->end.x, ray->end.y - start->end.y};
        const double squared_length = square(chord.x) + square(chord.y);
        if (squared_length < square(CHORD_METRES.low))
            continue;
        start = ray;
        if (squared_length > square(CHORD_METRES.high))
            continue;
        sum.x += (square(chord.x) - square(chord.y)) / squared_length;
        sum.y += 2 * chord.x * chord.y / squared_length;
        chord_count++;
    }
    return hypot(sum.x, sum.y) > MIN_PARALLEL_COHERENCE * chord_count
               ? compute_direction(atan2(sum.y, sum.x) / 2)
               : (Point){};
}

typedef struct {
    Pose pose;
    double cost;
} Probe;

// Takes one Gauss-Newton step from `pose`, in heading and across the direction `along`.
static Probe step_across(const NormalEquations *equations, Pose pose, Point along) {
    const Point across = {-along.y, along.x};
    const double (*at)[3] = equations->information.at;
    const double lateral = at[0][0] * square(across.x) + 2 * at[0][1] * across.x * across.y +
                           at[1][1] * square(across.y);
    const double mixed = at[0][2] * across.x + at[1][2] * across.y;
    const double determinant = lateral * at[2][2] - square(mixed);
    if (!(determinant > 1e-9))
        return (Probe){pose, equations->cost};
    const double slope = equations->gradient[0] * across.x + equations->gradient[1] * across.y;
    const double shift = (mixed * equations->gradient[2] - at[2][2] * slope) / determinant;
    const double turn = (mixed * slope - lateral * equations->gradient[2]) / determinant;
    return (Probe){{pose.x + shift * across.x, pose.y + shift * across.y, pose.theta + turn},
                   equations->cost + (shift * slope + turn * equations->gradient[2]) / 2};
}

// Returns the lowest cost across `along`, at `distance` from `pose` in that direction.
static Probe probe_cost(const Likelihood *likelihood, Pose pose, Point along, double distance) {
    Probe probe = {{pose.x + distance * along.x, pose.y + distance * along.y, pose.theta}, 0};
    for (int i = 0; i < MAX_PROBE_STEPS; i++) {
        const NormalEquations equations =
            likelihood_linearize(likelihood, probe.pose, PROBE_MEASUREMENT_COUNT);
        probe = step_across(&equations, probe.pose, along);
        if (equations.cost - probe.cost < PROBE_CONVERGENCE_NATS)
            break;
    }
    return probe;
}

// Returns the refined direction of `weak` if the cost is flat along it, and otherwise (0, 0).
static Point find_unobserved_direction(const Likelihood *likelihood, Pose pose, Point weak,
                                       const Gaussian *prior) {
    const double (*root)[3] = prior->root;
    const double sigma = hypot(root[0][0] * weak.x + root[1][0] * weak.y, root[1][1] * weak.y);
    const Probe ahead = probe_cost(likelihood, pose, weak, PROBE_DISTANCE_METRES);
    const Probe behind = probe_cost(likelihood, pose, weak, -PROBE_DISTANCE_METRES);
    const double max_cost = probe_cost(likelihood, pose, weak, 0).cost + MIN_PROBE_INCREASE_NATS +
                            PROBE_NATS_PER_METRE * min_double(sigma, PROBE_DISTANCE_METRES);
    if (min_double(ahead.cost, behind.cost) > max_cost)
        return (Point){};
    // The end of a wall bounds the position on one side only, which may exclude the prediction.
    const double offset = (prior->mean.x - pose.x) * weak.x + (prior->mean.y - pose.y) * weak.y;
    if ((offset > 0 ? ahead : behind).cost > max_cost &&
        probe_cost(likelihood, pose, weak, offset).cost > max_cost)
        return (Point){};
    const Pose chord = pose_offset(behind.pose, ahead.pose);
    const double length = hypot(chord.x, chord.y);
    return (Point){chord.x / length, chord.y / length};
}

PoseFit fit_pose(Likelihood *likelihood, Point wall_direction, const Gaussian *prior, Pose seed,
                 size_t measurement_count) {
    // Widening the prior and narrowing the result is the same as narrowing the likelihood.
    const FieldTerms *terms = likelihood_get_field_terms(likelihood);
    const double gain = terms && terms->sigma_growth > 0 ? DEFAULT_SIGMA_EXCESS : 1;
    const Gaussian widened = gaussian_scale(*prior, gain);
    PoseFit fit = {.prior = *prior,
                   .posterior = gaussian_scale(
                       refine_pose(likelihood, &widened, seed, measurement_count), 1 / gain)};
    const Pose mode = fit.posterior.mean;
    if (wall_direction.x != 0 || wall_direction.y != 0)
        fit.unobserved = find_unobserved_direction(
            likelihood, mode, rotate_point(wall_direction, compute_direction(mode.theta)), prior);
    relocd_likelihood_evaluate(likelihood, &mode, 1, &fit.log_likelihood);
    // Kept finite, so that no ratio of likelihoods is NAN.
    fit.log_likelihood =
        max_double(fit.log_likelihood - likelihood_get_traits(likelihood)->log_off_map, -1e9);
    fit.log_evidence = fit.log_likelihood - square(gaussian_distance(prior, mode)) / 2 +
                       gaussian_log_peak(prior) - gaussian_log_peak(&fit.posterior);
    return fit;
}
