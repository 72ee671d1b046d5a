#include "core/sampler/modes.h"

#include "core/base/moments.h"

#include <stdlib.h>

// A draw belongs to a peak unless the density between them drops this far below the draw's.
constexpr double VALLEY_DEPTH_NATS = 1.5;
// A mode's own spread is blended with this many draws' worth of the typical one.
constexpr double PRIOR_DRAWS = 2;
// Standard deviations from a mode: within the first no other is tried, and beyond the second a pose
// is not its own.
constexpr double INSIDE_SIGMAS = 3.5;
constexpr double OUTSIDE_SIGMAS = 7;

constexpr int MAX_CLUSTERED_DRAWS = 512; // draws that are clustered
constexpr int TEST_POINT_COUNT =
    3; // points between a draw and a peak at which the density is tested

typedef struct {
    Pose pose;
    double log_density;
    size_t mode;
} Member;

// Sums over a mode's members, in the frame of its peak.
typedef struct {
    Pose peak;
    double count, sum[3];
    Covariance scatter;
} Cluster;

static int compare_members(const void *left, const void *right) {
    const Member *a = left;
    const Member *b = right;
    if (a->mode != b->mode)
        return a->mode < b->mode ? -1 : 1;
    if (a->log_density != b->log_density)
        return a->log_density > b->log_density ? -1 : 1;
    return (a->pose.x > b->pose.x) - (a->pose.x < b->pose.x);
}

static void cluster_add(Cluster *cluster, Pose pose) {
    const Pose offset = pose_between(cluster->peak, pose);
    const double v[3] = {offset.x, offset.y, offset.theta};
    cluster->count++;
    for (int row = 0; row < 3; row++)
        cluster->sum[row] += v[row];
    covariance_add(&cluster->scatter, 1, offset);
}

// Removes the densest sample, which is the cluster's peak, and all that belong to it. Returns the
// number that remain.
static size_t take_cluster(const Target *target, Member *samples, size_t count, Cluster *cluster) {
    size_t top = 0;
    for (size_t i = 0; i < count; i++)
        top = samples[i].log_density > samples[top].log_density ? i : top;
    *cluster = (Cluster){.peak = samples[top].pose};
    size_t left = 0;
    for (size_t first = 0; first < count; first += BATCH_SIZE / TEST_POINT_COUNT) {
        const size_t batch = min_size(count - first, BATCH_SIZE / TEST_POINT_COUNT);
        Pose test_points[BATCH_SIZE];
        double log_densities[BATCH_SIZE];
        double log_threshold = INFINITY;
        for (size_t i = 0; i < batch * TEST_POINT_COUNT; i++) {
            const Member *sample = &samples[first + i / TEST_POINT_COUNT];
            const Pose from = sample->pose;
            const Pose offset = pose_offset(from, cluster->peak);
            const double fraction = (double)(i % TEST_POINT_COUNT + 1) / (TEST_POINT_COUNT + 1);
            test_points[i] = (Pose){from.x + fraction * offset.x, from.y + fraction * offset.y,
                                    angle_wrap(from.theta + fraction * offset.theta)};
            log_threshold = min_double(log_threshold, sample->log_density - VALLEY_DEPTH_NATS);
        }
        target_evaluate(target, test_points, batch * TEST_POINT_COUNT, log_threshold,
                        log_densities);
        for (size_t i = 0; i < batch; i++) {
            const Member sample = samples[first + i];
            bool is_connected = true;
            for (size_t point = 0; point < TEST_POINT_COUNT; point++)
                is_connected &= log_densities[i * TEST_POINT_COUNT + point] >
                                sample.log_density - VALLEY_DEPTH_NATS;
            if (!is_connected && first + i != top)
                samples[left++] = sample;
        }
    }
    return left;
}

// Adds `weight` times the scatter about the cluster's mean.
static void add_scatter(Covariance *total, const Cluster *cluster, double weight) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            total->at[row][column] +=
                weight * (cluster->scatter.at[row][column] -
                          cluster->sum[row] * cluster->sum[column] / cluster->count);
}

// `spread` is given in a frame with this heading.
static Gaussian make_rotated_gaussian(Pose mean, Covariance covariance, double heading) {
    const Point direction = compute_direction(heading);
    // Each pass turns the rows and transposes, so two give R * spread * R'.
    for (int pass = 0; pass < 2; pass++) {
        const Covariance old = covariance;
        for (int row = 0; row < 3; row++) {
            const Point pair = rotate_point((Point){old.at[row][0], old.at[row][1]}, direction);
            covariance.at[0][row] = pair.x;
            covariance.at[1][row] = pair.y;
            covariance.at[2][row] = old.at[row][2];
        }
    }
    for (int row = 0; row < 3; row++)
        covariance.at[row][row] *= 1 + 1e-9;
    Gaussian gaussian;
    if (!gaussian_init(&gaussian, mean, &covariance))
        gaussian = (Gaussian){mean, {{0.01, 0, 0}, {0, 0.01, 0}, {0, 0, 0.01}}};
    return gaussian;
}

static void fit_clusters(const Cluster *clusters, Modes *modes) {
    double degrees_of_freedom = 0;
    for (size_t m = 0; m < modes->count; m++)
        degrees_of_freedom += clusters[m].count - 1;
    Covariance typical = {};
    for (size_t m = 0; m < modes->count; m++)
        add_scatter(&typical, &clusters[m], 1 / max_double(degrees_of_freedom, 1));
    modes->typical = make_rotated_gaussian((Pose){0, 0, 0}, typical, 0);
    for (size_t m = 0; m < modes->count; m++) {
        const Cluster *cluster = &clusters[m];
        const double weight = 1 / (cluster->count - 1 + PRIOR_DRAWS);
        Covariance covariance = {};
        add_scatter(&covariance, &(Cluster){.count = 1, .scatter = typical}, PRIOR_DRAWS * weight);
        add_scatter(&covariance, cluster, weight);
        const Pose mean = {cluster->sum[0] / cluster->count, cluster->sum[1] / cluster->count,
                           cluster->sum[2] / cluster->count};
        modes->items[m] = make_rotated_gaussian(pose_compose(cluster->peak, mean), covariance,
                                                cluster->peak.theta);
    }
}

static void find_clusters(const Target *target, const Member *members, size_t count, Modes *modes) {
    Member samples[MAX_CLUSTERED_DRAWS];
    Cluster clusters[MAX_MODES];
    size_t left = min_size(count, MAX_CLUSTERED_DRAWS);
    for (size_t i = 0; i < left; i++)
        samples[i] = members[i];
    while (left > 0 && modes->count < MAX_MODES)
        left = take_cluster(target, samples, left, &clusters[modes->count++]);
    // A low draw can belong to several peaks, so each is assigned to the nearest.
    const double rotation_radius = target->envelope.density->rotation_radius;
    for (size_t i = 0; i < min_size(count, MAX_CLUSTERED_DRAWS); i++) {
        Cluster *nearest = clusters;
        double min_distance = INFINITY;
        for (Cluster *cluster = clusters; cluster < clusters + modes->count; cluster++) {
            const Pose offset = pose_offset(members[i].pose, cluster->peak);
            const double distance =
                squared_norm((Pose){offset.x, offset.y, rotation_radius * offset.theta});
            nearest = distance < min_distance ? cluster : nearest;
            min_distance = min_double(min_distance, distance);
        }
        cluster_add(nearest, members[i].pose);
    }
    fit_clusters(clusters, modes);
}

Status modes_find(const Context *context, const Target *target, Pose *draws, size_t count,
                  Modes *modes) {
    Member *members = context_allocate_zeroed(context, count, sizeof *members);
    if (!members)
        return RELOCD_OUT_OF_MEMORY;
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        const size_t batch = min_size(count - first, BATCH_SIZE);
        double log_densities[BATCH_SIZE];
        target_evaluate(target, draws + first, batch, -INFINITY, log_densities);
        for (size_t i = 0; i < batch; i++)
            members[first + i] = (Member){draws[first + i], log_densities[i], 0};
    }
    *modes = (Modes){.draws = count};
    find_clusters(target, members, count, modes);
    for (size_t i = 0; i < count; i++) {
        members[i].mode = modes_label(modes, draws[i], &(Pose){0, 0, 0});
        modes->weights[members[i].mode] += 1 / (double)count;
    }
    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 0; i < count; i++)
        draws[i] = members[i].pose;
    memory_free(members);
    return RELOCD_OK;
}

size_t modes_label(const Modes *modes, Pose pose, Pose *residual) {
    size_t nearest = 0;
    double min_distance = INFINITY;
    for (size_t m = 0; m < modes->count && min_distance > square(INSIDE_SIGMAS); m++) {
        const double (*root)[3] = modes->items[m].root;
        const Pose mean = modes->items[m].mean;
        Pose z = {.x = (pose.x - mean.x) / root[0][0]};
        z.y = (pose.y - mean.y - root[1][0] * z.x) / root[1][1];
        if (squared_norm(z) >= min_distance)
            continue;
        const double turn = pose.theta - mean.theta;
        z.theta = (angle_wrap_branchless(turn) - root[2][0] * z.x - root[2][1] * z.y) / root[2][2];
        if (squared_norm(z) < min_distance) {
            min_distance = squared_norm(z);
            nearest = m;
            *residual = z;
        }
    }
    return min_distance < square(OUTSIDE_SIGMAS) ? nearest : modes->count;
}
