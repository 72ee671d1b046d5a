// Griddy Gibbs: the density is worked out once at the centres of a grid. Each coordinate is drawn
// from the grid's conditional and jittered inside its bin. That alone would sample a blurred
// density, so it is only a proposal, which Metropolis-Hastings corrects.
#include "core/sampler/bins.h"
#include "core/sampler/chain_method.h"
#include "core/sampler/coordinates.h"

// The fraction of proposals that are uniform, which reach what the grid misses.
constexpr double UNIFORM_PROPOSAL_FRACTION = 0.03;
constexpr double NEGLIGIBLE_NATS = 12; // nats under the peak
// Automatic bins that would be wider than this many of a mode's deviations are laid over the modes
// alone, out to MODE_RADIUS_SIGMAS deviations.
constexpr double MAX_BIN_SIGMAS = 1.5;
constexpr double MODE_RADIUS_SIGMAS = 5;

constexpr int TILE = 8; // cells a side
static_assert(TILE * TILE == BATCH_SIZE, "a tile is one batch");

typedef struct {
    Chains base;
    Bins axes[COORDINATES];
    size_t strides[COORDINATES];
    float *weights;
    float *totals[COORDINATES]; // of the lines along each coordinate
} GibbsGrid;

static double deviation_along(const Density *density, const Gaussian *mode, int coordinate) {
    const double (*root)[3] = mode->root;
    if (coordinate == ALONG_THETA)
        return sqrt(square(root[2][0]) + square(root[2][1]) + square(root[2][2]));
    const Point along = get_coordinate_direction(density, coordinate);
    return hypot(along.x * root[0][0] + along.y * root[1][0], along.y * root[1][1]);
}

static Bins make_axis(const Chains *chains, int coordinate) {
    const double limit = get_coordinate_limit(chains->density, coordinate);
    const double step = get_pose_component(chains->job->config->steps, coordinate);
    const size_t default_count =
        coordinate == ALONG_THETA ? DEFAULT_HEADING_BINS : DEFAULT_POSITION_BINS;
    const Interval full_range = {-limit, limit};
    Interval mode_range = {INFINITY, -INFINITY};
    double typical = 0;
    for (size_t m = 0; m < chains->modes.count; m++) {
        const Gaussian *mode = &chains->modes.items[m];
        const double middle = get_coordinate(chains->density, mode->mean, coordinate);
        const double deviation = deviation_along(chains->density, mode, coordinate);
        mode_range =
            (Interval){min_double(mode_range.low, middle - MODE_RADIUS_SIGMAS * deviation),
                       max_double(mode_range.high, middle + MODE_RADIUS_SIGMAS * deviation)};
        typical += chains->modes.weights[m] * deviation;
    }
    // Bins over a full turn may start anywhere, so that a mode can lie across its ends.
    const bool may_wrap =
        coordinate == ALONG_THETA && limit >= PI && interval_length(mode_range) < TAU;
    mode_range = may_wrap ? mode_range : interval_overlap(mode_range, full_range);
    const bool coarse = step == 0 && 2 * limit / (double)default_count > MAX_BIN_SIGMAS * typical;
    return bins_over(coarse && interval_length(mode_range) > 0 ? mode_range : full_range, step,
                     default_count);
}

// The index of the line along `coordinate` through a cell.
static size_t get_line_index(const GibbsGrid *grid, const size_t *bins, int coordinate) {
    const int first = (coordinate + 1) % COORDINATES;
    const int second = (coordinate + 2) % COORDINATES;
    return bins[first] * grid->axes[second].count + bins[second];
}

static Pose cell_centre(const GibbsGrid *grid, const size_t *bins) {
    const Density *density = grid->base.density;
    Pose pose = density->root.centre;
    for (int c = 0; c < COORDINATES; c++)
        pose = set_coordinate(density, pose, c, bins_at(&grid->axes[c], bins[c], 0.5));
    return pose;
}

static void set_weight(GibbsGrid *grid, const size_t *bins, double log_weight) {
    const float weight = expf((float)min_double(log_weight, NEGLIGIBLE_NATS));
    grid->weights[bins[0] + bins[1] * grid->strides[1] + bins[2] * grid->strides[2]] = weight;
    for (int c = 0; c < COORDINATES; c++)
        grid->totals[c][get_line_index(grid, bins, c)] += weight;
}

// Sets the weights of a tile of cells from its corner, unless one bound shows that all are
// negligible.
static void evaluate_tile(GibbsGrid *grid, const size_t *corner, double peak) {
    const Density *density = grid->base.density;
    const Pose origin = cell_centre(grid, corner);
    const Point step = {grid->axes[0].step, grid->axes[1].step};
    const Point half = {step.x * (TILE - 1) / 2, step.y * (TILE - 1) / 2};
    const Point middle = rotate_point(half, density->axis);
    Box box = {.centre = {origin.x + middle.x, origin.y + middle.y, origin.theta},
               .half = {half.x, half.y, 0}};
    const double log_threshold = peak - NEGLIGIBLE_NATS;
    density->bound(density->user_data, &box, 1, log_threshold);
    if (box.log_upper_bound < log_threshold)
        return;
    Pose centres[BATCH_SIZE];
    double log_densities[BATCH_SIZE];
    for (int row = 0; row < TILE; row++) {
        for (int column = 0; column < TILE; column++) {
            const Point at = rotate_point((Point){column * step.x, row * step.y}, density->axis);
            centres[row * TILE + column] = (Pose){origin.x + at.x, origin.y + at.y, origin.theta};
        }
    }
    target_evaluate(grid->base.job->target, centres, BATCH_SIZE, log_threshold, log_densities);
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        const size_t bins[] = {corner[0] + i % TILE, corner[1] + i / TILE, corner[2]};
        if (log_densities[i] >= log_threshold && bins[0] < grid->axes[0].count &&
            bins[1] < grid->axes[1].count)
            set_weight(grid, bins, log_densities[i] - peak);
    }
}

static void evaluate_grid(GibbsGrid *grid) {
    Sampling *job = grid->base.job;
    const double peak = envelope_get_peak(&job->target->envelope).low;
    for (size_t k = 0; k < grid->axes[2].count; k++)
        for (size_t j = 0; j < grid->axes[1].count; j += TILE)
            for (size_t i = 0; i < grid->axes[0].count && !sampling_should_stop(job, BATCH_SIZE);
                 i += TILE)
                evaluate_tile(grid, (size_t[]){i, j, k}, peak);
}

static Status initialize(Chains *chains) {
    GibbsGrid *grid = (GibbsGrid *)chains;
    for (int c = 0; c < COORDINATES; c++) {
        grid->axes[c] = make_axis(chains, c);
        grid->strides[c] = c == 0 ? 1 : grid->strides[c - 1] * grid->axes[c - 1].count;
        chains->job->samples->chains.bin_counts[c] = grid->axes[c].count;
    }
    const double cells = grid_cells(grid->axes);
    if (cells > RELOCD_MAX_GRID_CELLS)
        return sampling_reject(chains->job, RELOCD_DIAGNOSTIC_GRID_TOO_LARGE);
    const Status status = sampling_check_duration(chains->job, cells);
    if (status != RELOCD_OK)
        return status;
    grid->weights = context_allocate_zeroed(chains->job->context, (size_t)cells, sizeof(float));
    for (int c = 0; c < COORDINATES; c++) {
        grid->totals[c] = context_allocate_zeroed(
            chains->job->context, (size_t)cells / grid->axes[c].count, sizeof(float));
        if (!grid->weights || !grid->totals[c])
            return RELOCD_OUT_OF_MEMORY;
    }
    evaluate_grid(grid);
    return RELOCD_OK;
}

// The grid's conditional along one coordinate. It depends on the other two alone.
typedef struct {
    const Bins *bins;
    const float *weights;
    size_t stride;
    double total, limit;
    double offset; // where the chain is
    size_t bin;
} Conditional;

// The offset that is nearest to the bins, of all that mean the same heading.
static double unwrap_offset(const Bins *bins, int coordinate, double offset) {
    const double middle = bins_at(bins, 0, (double)bins->count / 2);
    return coordinate == ALONG_THETA ? middle + angle_wrap_branchless(offset - middle) : offset;
}

// Accumulates the weights outwards from the chain's bin, where most of them are. The order does not
// change the distribution.
static double conditional_draw(const Conditional *line, Random *random) {
    const double variate = random_unit(random);
    if (variate < UNIFORM_PROPOSAL_FRACTION || line->total == 0)
        return random_between(random, -line->limit, line->limit);
    const size_t count = line->bins->count;
    double remaining =
        line->total * (variate - UNIFORM_PROPOSAL_FRACTION) * (1 / (1 - UNIFORM_PROPOSAL_FRACTION));
    size_t up = line->bin;
    size_t down = line->bin;
    for (size_t visited_count = 0; visited_count < count; visited_count += 2) {
        down = (down == 0 ? count : down) - 1;
        const double above = line->weights[up * line->stride];
        const double both = above + line->weights[down * line->stride];
        if (remaining < both)
            return bins_at(line->bins, remaining < above ? up : down, random_unit(random));
        remaining -= both;
        up = up + 1 == count ? 0 : up + 1;
    }
    return bins_at(line->bins, line->bin, random_unit(random));
}

// Up to a factor that is the same all along the line.
static inline double conditional_density(const Conditional *line, double offset) {
    const Bins *bins = line->bins;
    if (line->total == 0)
        return 1;
    const bool on_grid = offset >= bins->low && offset < bins_at(bins, bins->count, 0);
    const double weight = on_grid ? line->weights[bins_find(bins, offset) * line->stride] : 0;
    return UNIFORM_PROPOSAL_FRACTION * line->total * bins->step +
           (1 - UNIFORM_PROPOSAL_FRACTION) * weight * 2 * line->limit;
}

static inline Conditional conditional_at(const GibbsGrid *grid, Pose pose, int coordinate) {
    const Density *density = grid->base.density;
    Conditional line = {.bins = &grid->axes[coordinate],
                        .weights = grid->weights,
                        .stride = grid->strides[coordinate],
                        .limit = get_coordinate_limit(density, coordinate)};
    double offsets[COORDINATES];
    size_t bins[COORDINATES];
#pragma GCC unroll 3
    for (int c = 0; c < COORDINATES; c++) {
        offsets[c] = unwrap_offset(&grid->axes[c], c, get_coordinate(density, pose, c));
        bins[c] = bins_find(&grid->axes[c], offsets[c]);
        line.weights += c == coordinate ? 0 : bins[c] * grid->strides[c];
    }
    line.total = grid->totals[coordinate][get_line_index(grid, bins, coordinate)];
    line.offset = offsets[coordinate];
    line.bin = bins[coordinate];
    return line;
}

// Three loops, so that the unpredictable one in the middle does not hold up the others.
static void update(GibbsGrid *grid, ChainStates *states, int coordinate) {
    const size_t count = states->count;
    Conditional lines[BATCH_SIZE];
    double offsets[BATCH_SIZE];
    Pose proposals[BATCH_SIZE];
    double odds[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        lines[i] = conditional_at(grid, states->poses[i], coordinate);
        odds[i] = conditional_density(&lines[i], lines[i].offset);
    }
    Random random = grid->base.job->random;
    for (size_t i = 0; i < count; i++)
        offsets[i] = conditional_draw(&lines[i], &random);
    grid->base.job->random = random;
    for (size_t i = 0; i < count; i++) {
        const double offset = unwrap_offset(lines[i].bins, coordinate, offsets[i]);
        proposals[i] = set_coordinate(grid->base.density, states->poses[i], coordinate, offset);
        odds[i] /= conditional_density(&lines[i], offset);
    }
    accept_or_reject(&grid->base, states, proposals, odds);
}

static void sweep(Chains *chains, ChainStates *states) {
    for (int coordinate = 0; coordinate < COORDINATES; coordinate++)
        update((GibbsGrid *)chains, states, coordinate);
}

static void release(Chains *chains) {
    GibbsGrid *grid = (GibbsGrid *)chains;
    memory_free(grid->weights);
    for (int c = 0; c < COORDINATES; c++)
        memory_free(grid->totals[c]);
}

const ChainMethod GIBBS_GRID = {.size = sizeof(GibbsGrid),
                                .step_cost = COORDINATES,
                                .default_step_count = 220,
                                .default_length = 40,
                                .initialize = initialize,
                                .step = sweep,
                                .release = release};
