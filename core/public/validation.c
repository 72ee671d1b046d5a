// The limits keep squares and quotients of the values far inside the range of a float.
#include "core/filter/belief.h"
#include "core/public/entry.h"

constexpr double MAX_COORDINATE = 1e10;
constexpr double MAX_RANGE_METRES = 1e5;
constexpr double MIN_SIGMA = 1e-6;
constexpr double MAX_SIGMA = 1e4;
constexpr double MAX_SCAN_SECONDS = 10;
constexpr double MAX_SPEED = 1000;
constexpr int MAX_GRID_SIDE_CELLS = 1'000'000;
constexpr size_t MAX_MEASUREMENT_COUNT = 10'000'000;

// Returns the first of two messages that is not nullptr.
static const char *get_first_error(const char *first, const char *second) {
    return first ? first : second;
}

static bool is_point_within(Point point, double limit) {
    return fabs(point.x) <= limit && fabs(point.y) <= limit;
}

static bool is_pose_within(Pose pose, double limit) {
    return is_point_within((Point){pose.x, pose.y}, limit) && fabs(pose.theta) <= limit;
}

bool is_pose_valid(Pose pose) {
    return is_pose_within(pose, MAX_COORDINATE);
}

static bool is_covariance_finite(const Covariance *covariance) {
    bool is_finite = true;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column <= row; column++)
            is_finite &= isfinite(covariance->at[row][column]) != 0;
    return is_finite;
}

static bool are_steps_valid(Pose steps) {
    return is_pose_valid(steps) && steps.x >= 0 && steps.y >= 0 && steps.theta >= 0;
}

const char *relocd_validate_context(const Context *context) {
    if (!context)
        return nullptr;
    REQUIRE(relocd_is_isa_supported(context->isa), "isa must be supported by this CPU");
    REQUIRE(!context->executor.count_idle_workers || context->executor.run_tasks,
            "executor.run_tasks is required with executor.count_idle_workers");
    return nullptr;
}

const char *relocd_validate_gaussian(const relocd_gaussian *gaussian) {
    constexpr double MIN_DEVIATION = 1e-9;
    REQUIRE(gaussian, "gaussian must not be null");
    REQUIRE(is_pose_valid(gaussian->mean), "mean must be within 1e10");
    Gaussian factored;
    REQUIRE(is_covariance_finite(&gaussian->covariance) &&
                gaussian_init(&factored, gaussian->mean, &gaussian->covariance) &&
                factored.root[0][0] >= MIN_DEVIATION && factored.root[1][1] >= MIN_DEVIATION &&
                factored.root[2][2] >= MIN_DEVIATION,
            "covariance must be finite and positive definite");
    return nullptr;
}

static bool is_region_interval_valid(Interval interval) {
    return interval.low <= interval.high &&
           (interval.low == -INFINITY || fabs(interval.low) <= MAX_COORDINATE) &&
           (interval.high == INFINITY || fabs(interval.high) <= MAX_COORDINATE);
}

const char *relocd_validate_region(const Region *region) {
    REQUIRE(region, "region must not be null");
    REQUIRE(is_region_interval_valid(region->x) && is_region_interval_valid(region->y),
            "region.x and region.y must have low <= high, each infinite or within 1e10");
    REQUIRE(fabs(region->theta.low) <= 2 * TAU &&
                is_within(interval_length(region->theta), 0, TAU * (1 + 1e-12)),
            "region.theta must have |low| <= 4 pi and low <= high <= low + 2 pi");
    REQUIRE(is_point_within(region->centre, MAX_COORDINATE), "region.centre must be within 1e10");
    REQUIRE(region->radius == INFINITY || is_within(region->radius, 0, MAX_COORDINATE),
            "region.radius must be from 0 to 1e10, or infinite");
    return nullptr;
}

static const char *validate_grid(const Grid *grid) {
    REQUIRE(is_within(grid->width, 1, MAX_GRID_SIDE_CELLS) &&
                is_within(grid->height, 1, MAX_GRID_SIDE_CELLS),
            "grid.width and grid.height must be from 1 to 1000000");
    REQUIRE(is_within(grid->resolution, 1e-3, 1e3), "grid.resolution must be from 0.001 to 1000");
    REQUIRE(is_pose_valid(grid->origin), "grid.origin must be within 1e10");
    REQUIRE(grid->cells, "grid.cells must not be null");
    const size_t cell_count = (size_t)grid->width * (size_t)grid->height;
    Cell max_cell = 0;
    for (size_t i = 0; i < cell_count; i++)
        max_cell = grid->cells[i] > max_cell ? grid->cells[i] : max_cell;
    REQUIRE(max_cell < RELOCD_CELL_STATE_COUNT, "each of grid.cells must be a RELOCD_CELL_* value");
    return nullptr;
}

const char *relocd_validate_map_layers(const relocd_map_layers *layers) {
    REQUIRE(layers && (layers->grid || layers->landmark_count > 0),
            "layers must have a grid or at least one landmark");
    REQUIRE(layers->landmarks || layers->landmark_count == 0, "landmarks must not be null");
    for (size_t i = 0; i < layers->landmark_count; i++)
        REQUIRE(is_point_within(layers->landmarks[i].position, MAX_COORDINATE),
                "the position of each landmark must be within 1e10");
    return layers->grid ? validate_grid(layers->grid) : nullptr;
}

static const char *validate_scan(const Scan *scan, size_t *return_count) {
    REQUIRE(is_pose_within(scan->mount, MAX_RANGE_METRES), "scan.mount must be within 1e5");
    REQUIRE(fabs(scan->angle_min) <= MAX_RANGE_METRES &&
                fabs(scan->angle_increment) <= MAX_COORDINATE,
            "scan.angle_min must be within 1e5, and scan.angle_increment within 1e10");
    REQUIRE(
        is_within(scan->time_increment * (double)scan->range_count, -MAX_SCAN_SECONDS,
                  MAX_SCAN_SECONDS) &&
            is_pose_within(scan->velocity, MAX_SPEED),
        "scan.time_increment times range_count must be within 10, and scan.velocity within 1000");
    REQUIRE(is_pose_within(scan->frame, MAX_RANGE_METRES) &&
                is_within(scan->frame_sigma, 0, MAX_SIGMA),
            "scan.frame must be within 1e5, and scan.frame_sigma from 0 to 1e4");
    REQUIRE(scan->ranges || scan->range_count == 0, "scan.ranges must not be null");
    bool are_ranges_valid = true;
    for (size_t i = 0; i < scan->range_count; i++) {
        are_ranges_valid &= !(scan->ranges[i] <= 0) && !(scan->ranges[i] > MAX_RANGE_METRES);
        *return_count += scan->ranges[i] > 0;
    }
    REQUIRE(are_ranges_valid, "each of scan.ranges must be NAN, or above 0 and at most 1e5");
    return nullptr;
}

// Adds the number of valid measurements to `valid_count`.
static const char *validate_measurements(const Perception *perception, size_t *valid_count) {
    REQUIRE(perception, "perception must not be null");
    REQUIRE((perception->scans || perception->scan_count == 0) &&
                (perception->points || perception->point_count == 0) &&
                (perception->observations || perception->observation_count == 0),
            "scans, points and observations must not be null if their count is above 0");
    REQUIRE(relocd_count_measurements(perception) <= MAX_MEASUREMENT_COUNT,
            "perception must have at most 10000000 measurements");
    *valid_count += perception->point_count + perception->observation_count;
    for (size_t i = 0; i < perception->scan_count; i++) {
        const char *error = validate_scan(&perception->scans[i], valid_count);
        REQUIRE(!error, error);
    }
    for (size_t i = 0; i < perception->point_count; i++)
        REQUIRE(is_point_within(perception->points[i], MAX_RANGE_METRES),
                "each of points must be within 1e5");
    for (size_t i = 0; i < perception->observation_count; i++) {
        const Observation *observation = &perception->observations[i];
        REQUIRE(is_within(observation->range, MIN_SIGMA, MAX_RANGE_METRES) &&
                    fabs(observation->bearing) <= MAX_RANGE_METRES,
                "each observation must have a range from 1e-6 to 1e5, and a bearing within 1e5");
        REQUIRE(is_within(observation->position_sigma, 0, MAX_SIGMA),
                "the position_sigma of each observation must be from 0 to 1e4");
    }
    return nullptr;
}

const char *relocd_validate_perception(const Perception *perception) {
    size_t valid_count = 0;
    const char *error = validate_measurements(perception, &valid_count);
    REQUIRE(!error, error);
    REQUIRE(valid_count > 0,
            "perception must have a beam with a return, a point or an observation");
    return nullptr;
}

static bool is_sigma_valid(double sigma) {
    return isnan(sigma) || is_within(sigma, MIN_SIGMA, MAX_SIGMA);
}

const char *relocd_validate_model_config(const ModelConfig *config) {
    REQUIRE(config, "model must not be null");
    REQUIRE(config->type == RELOCD_MODEL_LIKELIHOOD_FIELD || config->type == RELOCD_MODEL_BEAM,
            "model.type must be a RELOCD_MODEL_* value");
    REQUIRE(is_sigma_valid(config->sigma) && is_sigma_valid(config->sigma_range) &&
                is_sigma_valid(config->sigma_bearing),
            "model.sigma, sigma_range and sigma_bearing must be NAN or from 1e-6 to 1e4");
    REQUIRE(isnan(config->outlier) || (config->outlier >= 0 && config->outlier < 1),
            "model.outlier must be NAN, or at least 0 and below 1");
    return nullptr;
}

static const char *validate_thresholds(const StatusThresholds *thresholds) {
    REQUIRE(is_within(thresholds->tolerance.distance, MIN_SIGMA, MAX_RANGE_METRES),
            "tolerance.distance must be from 1e-6 to 1e5");
    REQUIRE(is_within(thresholds->tolerance.angle, MIN_SIGMA, PI),
            "tolerance.angle must be from 1e-6 to pi");
    REQUIRE(is_within(thresholds->min_probability, 0.5, 1),
            "min_probability must be from 0.5 to 1");
    return nullptr;
}

bool are_map_indices_valid(const relocd_prior *priors, size_t prior_count, size_t map_count) {
    for (size_t i = 0; i < prior_count; i++)
        if (priors[i].map_index >= map_count && priors[i].map_index != RELOCD_ANY_MAP)
            return false;
    return true;
}

static const char *validate_priors(const relocd_prior *priors, size_t count) {
    REQUIRE(priors || count == 0, "priors must not be null if prior_count is above 0");
    for (size_t i = 0; i < count; i++) {
        REQUIRE(priors[i].confidence >= 0.5 && priors[i].confidence < 1,
                "the confidence of each prior must be at least 0.5 and below 1");
        const char *error = relocd_validate_gaussian(&priors[i].pose);
        REQUIRE(!error, error);
    }
    return nullptr;
}

static const char *validate_previous_steps(const relocd_localize_config *config) {
    REQUIRE(config->previous_steps || config->previous_step_count == 0,
            "previous_steps must not be null if previous_step_count is above 0");
    REQUIRE(is_pose_valid(config->odometry), "odometry must be within 1e10");
    for (size_t i = 0; i < config->previous_step_count; i++) {
        const relocd_step *step = &config->previous_steps[i];
        REQUIRE(is_pose_valid(step->odometry), "the odometry of each step must be within 1e10");
        const char *error = validate_measurements(&step->perception, &(size_t){0});
        REQUIRE(!error, error);
    }
    return nullptr;
}

const char *relocd_validate_posterior_config(const relocd_posterior_config *config) {
    REQUIRE(config, "config must not be null");
    const char *error = get_first_error(relocd_validate_model_config(&config->model),
                                        relocd_validate_region(&config->region));
    return get_first_error(error, validate_priors(config->priors, config->prior_count));
}

const char *relocd_validate_localize_config(const relocd_localize_config *config) {
    REQUIRE(config, "config must not be null");
    REQUIRE(config->max_hypotheses > 0 && config->max_hypotheses <= RELOCD_MAX_HYPOTHESES,
            "max_hypotheses must be from 1 to 1000");
    REQUIRE(config->min_log_evidence < INFINITY, "min_log_evidence must be finite or -INFINITY");
    const relocd_posterior_config posterior = {config->model, config->region, config->priors,
                                               config->prior_count};
    return get_first_error(
        relocd_validate_posterior_config(&posterior),
        get_first_error(validate_thresholds(&config->thresholds), validate_previous_steps(config)));
}

const char *relocd_validate_sampler_config(const relocd_sampler_config *config) {
    constexpr size_t MAX_COUNT = 1'000'000'000;
    REQUIRE(config, "config must not be null");
    REQUIRE((unsigned)config->method < RELOCD_METHOD_COUNT,
            "method must be a RELOCD_METHOD_* value");
    REQUIRE(config->sample_count > 0 && config->sample_count <= MAX_COUNT,
            "sample_count must be from 1 to 1000000000");
    REQUIRE(config->max_seconds > 0, "max_seconds must be above 0");
    REQUIRE((unsigned)config->proposal <= RELOCD_PROPOSAL_GAUSSIAN,
            "proposal must be a RELOCD_PROPOSAL_* value");
    REQUIRE(!isinf(config->log_k), "log_k must be finite or NAN");
    REQUIRE(config->chain_count > 0 && config->thin > 0,
            "chain_count and thin must be at least 1, or RELOCD_AUTOMATIC");
    REQUIRE(!config->initial || is_pose_valid(*config->initial), "initial must be within 1e10");
    REQUIRE(are_steps_valid(config->steps), "each of steps must be from 0 to 1e10");
    return config->proposal == RELOCD_PROPOSAL_GAUSSIAN
               ? relocd_validate_gaussian(&config->gaussian)
               : nullptr;
}

const char *relocd_validate_histogram_config(const relocd_histogram_config *config) {
    REQUIRE(config, "config must not be null");
    REQUIRE((unsigned)config->marginal <= RELOCD_MARGINAL_THETA,
            "marginal must be a RELOCD_MARGINAL_* value");
    REQUIRE(are_steps_valid(config->steps), "each of steps must be from 0 to 1e10");
    return nullptr;
}

const char *relocd_validate_resampling_config(const ResamplingConfig *config) {
    REQUIRE(config && resampling_valid(config),
            "resampling must have a RELOCD_RESAMPLE_* scheme and condition, and a threshold above "
            "0 where it is used, which is at most 1 as a fraction");
    return nullptr;
}

static const char *validate_motion(const MotionConfig *motion) {
    REQUIRE((unsigned)motion->type < RELOCD_MOTION_TYPE_COUNT,
            "motion.type must be a RELOCD_MOTION_* value");
    const double deviations[] = {motion->xy_per_metre,    motion->xy_per_radian,
                                 motion->theta_per_metre, motion->theta_per_radian,
                                 motion->walk_xy,         motion->walk_theta};
    for (size_t i = 0; i < sizeof deviations / sizeof *deviations; i++)
        REQUIRE(is_within(deviations[i], 0, MAX_SIGMA),
                "each standard deviation in motion must be from 0 to 1e4");
    return nullptr;
}

const char *relocd_validate_belief_config(const BeliefConfig *config) {
    REQUIRE(config, "config must not be null");
    REQUIRE(config->min_particles >= 1 && config->min_particles <= config->max_particles &&
                config->max_particles <= MAX_PARTICLE_COUNT,
            "particle counts must have 1 <= min_particles <= max_particles <= 1000000000");
    return get_first_error(get_first_error(validate_motion(&config->motion),
                                           relocd_validate_model_config(&config->model)),
                           get_first_error(relocd_validate_resampling_config(&config->resampling),
                                           validate_thresholds(&config->thresholds)));
}

const char *relocd_validate_particles(const relocd_particles *particles) {
    REQUIRE(particles && particles->poses && particles->log_weights && particles->count > 0 &&
                particles->count <= MAX_PARTICLE_COUNT,
            "particles must have poses, log_weights and a count from 1 to 1000000000");
    bool are_poses_valid = true;
    for (size_t i = 0; i < particles->count; i++)
        are_poses_valid &= is_pose_valid(particles->poses[i]);
    REQUIRE(are_poses_valid, "each of particles.poses must be within 1e10");
    REQUIRE(log_weights_valid(particles->log_weights, particles->count),
            "each of particles.log_weights must be finite or -INFINITY, and at least one finite");
    return nullptr;
}

const char *relocd_validate_belief_start(const BeliefStart *start) {
    REQUIRE(start, "start must not be null");
    switch (start->type) {
    case RELOCD_START_POSE:
        REQUIRE(is_pose_valid(start->pose), "start.pose must be within 1e10");
        REQUIRE(!start->covariance || is_covariance_finite(start->covariance),
                "start.covariance must be finite");
        return nullptr;
    case RELOCD_START_REGION:
        return relocd_validate_region(&start->region);
    case RELOCD_START_PERCEPTION:
        return get_first_error(relocd_validate_region(&start->region),
                               relocd_validate_perception(start->perception));
    case RELOCD_START_PARTICLES:
        return relocd_validate_particles(&start->particles);
    }
    return "start.type must be a RELOCD_START_* value";
}

const char *relocd_validate_update(const BeliefUpdate *update) {
    REQUIRE(update, "update must not be null");
    REQUIRE(!update->odometry || !update->delta, "odometry and delta must not both be set");
    const Pose *motion = update->odometry ? update->odometry : update->delta;
    REQUIRE(!motion || is_pose_valid(*motion), "odometry or delta must be within 1e10");
    REQUIRE((unsigned)update->method <= RELOCD_UPDATE_REJECTION,
            "method must be a RELOCD_UPDATE_* value");
    return update->perception ? validate_measurements(update->perception, &(size_t){}) : nullptr;
}

const char *relocd_validate_scanner_config(const relocd_scanner_config *config) {
    REQUIRE(config, "scanner must not be null");
    REQUIRE(is_pose_within(config->mount, MAX_RANGE_METRES), "scanner.mount must be within 1e5");
    REQUIRE(config->beam_count > 0 && config->beam_count <= MAX_MEASUREMENT_COUNT,
            "scanner.beam_count must be from 1 to 10000000");
    REQUIRE(config->field_of_view > 0 && config->field_of_view <= TAU,
            "scanner.field_of_view must be above 0 and at most 2 pi");
    REQUIRE(config->range_max > 0 && config->range_max <= MAX_RANGE_METRES,
            "scanner.range_max must be above 0 and at most 1e5");
    REQUIRE(is_within(config->sigma_range, 0, MAX_SIGMA) &&
                is_within(config->sigma_bearing, 0, MAX_SIGMA),
            "scanner.sigma_range and scanner.sigma_bearing must be from 0 to 1e4");
    return nullptr;
}
