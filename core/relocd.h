// librelocd: global localization and tracking of a planar robot on a 2D map.
//
// Units: metres, radians and seconds. Frames are right-handed, with x forward. Logarithms are
// natural. A pose is in the map frame, and a measurement in the robot frame.
//
// Ownership: pointer arguments are borrowed for the call, unless the function states otherwise.
// After any status but RELOCD_OK, an output holds nothing to release. Every `_destroy` function
// accepts nullptr, and every `_free` function accepts a zeroed struct.
//
// Thread safety: the library has no global state, threads or clock. Any number of threads may share
// an argument that is passed as const. Any other argument needs exclusive access.
//
// Determinism: a seed gives the same result on every instruction set and thread count.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// ---- Status and context ----

typedef enum [[nodiscard]] relocd_status {
    RELOCD_OK,
    RELOCD_INVALID_ARGUMENT, // the matching relocd_validate_* function gives the reason
    RELOCD_OUT_OF_MEMORY,    // the allocator failed, or the context's quota is used up
    RELOCD_IMPOSSIBLE,       // no pose has any probability, e.g. the region has no free cell
    RELOCD_NOT_APPLICABLE,   // the method does not support this map or perception
    RELOCD_TOO_LARGE,        // the job would exceed a size or time limit
} relocd_status;

// Returns static text. Thread-safe.
const char *relocd_get_status_message(relocd_status status);

// Vector instruction sets. The baseline is SSE2 on x86-64 and NEON on Arm64.
typedef enum {
    RELOCD_ISA_BASELINE,
    RELOCD_ISA_AVX2,
    RELOCD_ISA_AVX512,
    RELOCD_ISA_COUNT
} relocd_isa;

// Returns whether this CPU can run `isa`. Thread-safe.
bool relocd_is_isa_supported(relocd_isa isa);
// Returns the widest instruction set that this CPU can run. Thread-safe.
relocd_isa relocd_get_best_isa(void);
// Returns static text: "baseline", "avx2" or "avx512". Thread-safe.
const char *relocd_get_isa_name(relocd_isa isa);

// A limit on the heap bytes held at one time by everything that was allocated under it.
typedef struct relocd_quota relocd_quota;

// The caller destroys `*quota`. Thread-safe.
relocd_status relocd_quota_create(size_t max_bytes, relocd_quota **quota);
// Everything that was allocated under `quota` must have been released.
void relocd_quota_destroy(relocd_quota *quota);
// Returns the bytes that are allocated now. Thread-safe, also while jobs run.
size_t relocd_quota_get_used_bytes(const relocd_quota *quota);

typedef void (*relocd_task)(void *argument, size_t index);

// The caller's thread pool. A zeroed executor runs everything on the calling thread.
typedef struct {
    // Returns how many other threads could start a task now.
    size_t (*count_idle_workers)(void *user_data);
    // Runs task(argument, i) once for each i < task_count, and returns when all have ended. The
    // calling thread must run every task that no other thread has started.
    void (*run_tasks)(void *user_data, relocd_task task, void *argument, size_t task_count);
    void *user_data;
} relocd_executor;

// The statistical parameters of the scan likelihood, which docs/model.md defines. All are finite
// and positive, and costs are in nats.
typedef struct {
    double sigma;           // of a hit at range 0, in metres
    double sigma_growth;    // relative increase of `sigma` per metre of range
    double surface_weight;  // cost of a missed metre of surface
    double endpoint_weight; // additional cost of each missed endpoint
    double onset_cost;      // of each run of misses
    double free_space_cost; // of a wall in a disc that the scan observed to be free
    double crossing_cost;   // of each point where beams pass through a wall
    // A map is never exact, so costs below `map_error_fraction` of the endpoints' weights count
    // only by `map_error_slope`, which is at most 1.
    double map_error_fraction, map_error_slope;
    // A match is no evidence for a map if it costs more than `off_map_cost` plus these fractions of
    // the endpoints' weights.
    double off_map_cost, off_map_surface_fraction, off_map_object_fraction;
} relocd_scan_model;

// Thread-safe.
relocd_scan_model relocd_get_default_scan_model(void);

// The resources that a call may use. Wherever one is taken, nullptr means the default context.
typedef struct {
    relocd_isa isa;
    // Optional. Returns true once the job is cancelled or past its deadline; the job then ends
    // early with `complete` false. Called from any of the executor's threads.
    bool (*is_cancelled)(void *user_data);
    void *user_data;
    relocd_executor executor;
    // Optional. It must outlive every handle and result created with this context. Several contexts
    // and threads may share it.
    relocd_quota *quota;
    // Optional, in place of the default. It must outlive them too.
    const relocd_scan_model *scan_model;
} relocd_context;

// Returns the best instruction set, with no deadline, executor or quota. Thread-safe.
relocd_context relocd_get_default_context(void);

// ---- Geometry ----

typedef struct {
    double x, y;
} relocd_point;

typedef struct {
    double x, y, theta;
} relocd_pose;

// Rows and columns are x, y, theta.
typedef struct {
    double at[3][3];
} relocd_covariance;

typedef struct {
    relocd_pose mean;
    relocd_covariance covariance; // positive definite; only the lower triangle is read
} relocd_gaussian;

typedef struct {
    double low, high;
} relocd_interval;

typedef struct {
    relocd_interval x, y;
} relocd_bounds;

// The intersection of a rectangle, a disc and an arc of headings.
typedef struct {
    relocd_interval x, y;  // infinite where there is no limit
    relocd_interval theta; // counterclockwise, with low <= high <= low + 2 pi
    relocd_point centre;
    double radius; // infinite for no disc
} relocd_region;

// Returns the region that contains every pose. Thread-safe.
relocd_region relocd_get_unbounded_region(void);
// Returns the equivalent angle in [-pi, pi]. Thread-safe.
double relocd_wrap_angle(double angle);
// Returns the pose reached from `pose` by `delta`, which is in the frame `pose`. Thread-safe.
relocd_pose relocd_compose_poses(relocd_pose pose, relocd_pose delta);
// Returns `to` in the frame `from`: the inverse of relocd_compose_poses. Thread-safe.
relocd_pose relocd_get_relative_pose(relocd_pose from, relocd_pose to);

// ---- Maps ----

enum {
    RELOCD_CELL_UNKNOWN,
    RELOCD_CELL_FREE,
    RELOCD_CELL_OCCUPIED,
    RELOCD_CELL_STATE_COUNT,
};

typedef struct {
    int width, height;  // in cells
    double resolution;  // metres per cell
    relocd_pose origin; // the outer corner of cell (0, 0); rows run along its x axis
    uint8_t *cells;     // width * height RELOCD_CELL_* values, row 0 first; never written to
} relocd_grid;

typedef struct {
    relocd_point position;
    const char *id; // optional; several landmarks may share one
} relocd_landmark;

// Each layer is optional, but a map needs at least one.
typedef struct {
    const relocd_grid *grid;
    const relocd_landmark *landmarks;
    size_t landmark_count;
} relocd_map_layers;

typedef struct {
    relocd_map_layers layers; // landmarks are in the order given
    relocd_bounds bounds;     // of all cells and landmarks
    size_t cell_counts[RELOCD_CELL_STATE_COUNT];
    size_t memory_bytes;
} relocd_map_info;

// A map with its search indexes. Immutable, so any number of threads may share it.
typedef struct relocd_map relocd_map;

// Copies `layers`. The caller destroys `*map`. RELOCD_IMPOSSIBLE if the grid has no free cell, and
// RELOCD_TOO_LARGE if its known area exceeds 2^28 cells. Thread-safe.
relocd_status relocd_map_create(const relocd_context *context, const relocd_map_layers *layers,
                                relocd_map **map);
// No call may be using `map`, and no handle may refer to it.
void relocd_map_destroy(relocd_map *map);
// The pointers in the result are valid until `map` is destroyed. Thread-safe.
relocd_map_info relocd_map_get_info(const relocd_map *map);

// ---- Perceptions and the sensor model ----

// Beam i points along angle_min + i * angle_increment in the frame `mount`. For a scanner that is
// mounted upside down, negate both angles.
typedef struct {
    relocd_pose mount; // of the scanner, in the robot frame
    double angle_min, angle_increment;
    const double *ranges; // positive, or NAN for no return
    size_t range_count;
    // Optional, to remove motion skew. The perception's pose is that at the first beam.
    double time_increment; // seconds between beams
    relocd_pose velocity;  // of the robot, in its own frame, per second
    // Optional, for a scan from another instant: the robot's pose then, in the robot frame now, and
    // the standard deviation in metres that its uncertainty adds to each endpoint.
    relocd_pose frame;
    double frame_sigma;
} relocd_scan;

// The range and bearing of a landmark.
typedef struct {
    double range, bearing;
    const char *id; // optional
    // Optional, for an observation that was transformed from another instant: the standard
    // deviation in metres that this adds to the landmark's position.
    double position_sigma;
} relocd_observation;

// The measurements of one instant, in any combination. It needs at least one valid measurement.
// Scans and points are matched to the grid, and observations to the landmarks. On a map without
// that layer, they are matched to the other one.
typedef struct {
    const relocd_scan *scans;
    size_t scan_count;
    const relocd_point *points;
    size_t point_count;
    const relocd_observation *observations;
    size_t observation_count;
} relocd_perception;

// Returns the number of beams (with or without a return), points and observations. Thread-safe.
size_t relocd_count_measurements(const relocd_perception *perception);

typedef enum {
    RELOCD_MODEL_LIKELIHOOD_FIELD, // the distance from each endpoint to the nearest obstacle
    RELOCD_MODEL_BEAM,             // each range against a ray cast; needs a grid
} relocd_model_type;

// A parameter that is NAN takes a default that depends on the map and the perception.
typedef struct {
    relocd_model_type type;
    double sigma;         // standard deviation of an endpoint's or point's position, in metres
    double outlier;       // fraction of measurements that the map cannot explain, in [0, 1)
    double sigma_range;   // standard deviation of an observation's range, in metres
    double sigma_bearing; // standard deviation of an observation's bearing, in radians
} relocd_model_config;

// Thread-safe.
relocd_model_config relocd_get_default_model_config(void);

// How the map accounts for one measurement at a pose.
typedef enum {
    RELOCD_MEASUREMENT_NO_RETURN,
    RELOCD_MEASUREMENT_EXPLAINED,    // it ends on a wall or landmark
    RELOCD_MEASUREMENT_BLOCKED,      // it ends in free space, on an unmapped obstacle
    RELOCD_MEASUREMENT_THROUGH_WALL, // it passes through a mapped wall
    RELOCD_MEASUREMENT_UNMAPPED,     // it ends in unknown space, or matches no landmark
} relocd_measurement_class;

// The likelihood of one perception on one map, as a function of the pose.
typedef struct relocd_likelihood relocd_likelihood;

// `map` and the arrays of `perception` must outlive `*likelihood`, which the caller destroys.
// RELOCD_NOT_APPLICABLE for the beam model on a map without a grid. Thread-safe.
relocd_status relocd_likelihood_create(const relocd_context *context, const relocd_map *map,
                                       const relocd_perception *perception,
                                       const relocd_model_config *model,
                                       relocd_likelihood **likelihood);
void relocd_likelihood_destroy(relocd_likelihood *likelihood);
// Writes `pose_count` log-likelihoods. The poses must be finite. Updates a cache in `likelihood`,
// so it needs exclusive access.
void relocd_likelihood_evaluate(relocd_likelihood *likelihood, const relocd_pose *poses,
                                size_t pose_count, double *log_likelihoods);
// Returns the log-likelihood of the perception if the robot is not on the map. Thread-safe.
double relocd_likelihood_get_log_off_map(const relocd_likelihood *likelihood);
// Returns the fraction of the valid measurements that the map explains at `pose`. Thread-safe.
double relocd_likelihood_compute_inlier_fraction(const relocd_likelihood *likelihood,
                                                 relocd_pose pose);
// Writes relocd_count_measurements() classes: beams scan after scan, then points, then
// observations. Thread-safe.
void relocd_likelihood_classify(const relocd_likelihood *likelihood, relocd_pose pose,
                                relocd_measurement_class *classes);

// ---- Global localization ----

typedef enum {
    RELOCD_LOCALIZED, // the best hypothesis has at least `min_probability`
    RELOCD_AMBIGUOUS,
    RELOCD_LOST, // the robot is more likely off the map than on it
} relocd_localization_status;

// The largest difference between two poses that belong to one hypothesis.
typedef struct {
    double distance, angle;
} relocd_tolerance;

typedef struct {
    relocd_tolerance tolerance;
    double min_probability; // for RELOCD_LOCALIZED, in [0.5, 1]
} relocd_status_thresholds;

typedef struct {
    size_t map_index;
    relocd_pose pose;
    relocd_covariance covariance;
    double probability;     // that the robot is within the tolerance of `pose`
    double inlier_fraction; // of the perception at `pose`
} relocd_hypothesis;

#define RELOCD_ANY_MAP SIZE_MAX

constexpr double RELOCD_DEFAULT_PRIOR_CONFIDENCE = 0.9;
constexpr size_t RELOCD_MAX_HYPOTHESES = 1000;

// A last known pose, which may be stale.
typedef struct {
    relocd_gaussian pose;
    // The probability that the prior is right, if the perception fits there and elsewhere equally:
    // at least 0.5 and below 1.
    double confidence;
    size_t map_index; // or RELOCD_ANY_MAP
} relocd_prior;

// An earlier perception of the same robot.
typedef struct {
    relocd_pose odometry; // at the perception, in the odometry frame
    relocd_perception perception;
} relocd_step;

typedef struct {
    relocd_model_config model;
    relocd_region region;
    const relocd_prior *priors;
    size_t prior_count;
    // Oldest first. Their perceptions may be empty. The result is the pose at the current
    // perception, whose odometry pose is `odometry`.
    const relocd_step *previous_steps;
    size_t previous_step_count;
    relocd_pose odometry;
    relocd_status_thresholds thresholds;
    size_t sample_count;
    size_t max_hypotheses; // from 1 to RELOCD_MAX_HYPOTHESES; it only truncates the list
    uint64_t seed;
    // Hypotheses with a lower log evidence may be omitted, which shortens the search.
    double min_log_evidence;
} relocd_localize_config;

// Thread-safe.
relocd_localize_config relocd_get_default_localize_config(void);

typedef struct {
    relocd_localization_status status;
    double probability; // of the best hypothesis; 0 if there is none
    double off_map_probability;
    double log_evidence;           // of the perception on the maps, relative to that off them
    relocd_hypothesis *hypotheses; // by decreasing probability
    size_t hypothesis_count;
    relocd_pose *samples;       // independent draws from the posterior
    size_t *sample_map_indices; // one per sample
    size_t sample_count;        // 0 if lost; fewer than requested if not complete
    bool complete;              // false if the context was cancelled
} relocd_localization_result;

// Computes the posterior over `map_count` >= 1 maps, which are equally likely a priori. The caller
// frees `*result`. RELOCD_IMPOSSIBLE if the region contains no pose on any map, and
// RELOCD_TOO_LARGE if the posterior is too diffuse to represent. Thread-safe.
relocd_status relocd_localize(const relocd_context *context, const relocd_map *const *maps,
                              size_t map_count, const relocd_perception *perception,
                              const relocd_localize_config *config,
                              relocd_localization_result *result);
void relocd_localization_result_free(relocd_localization_result *result);

// ---- Samplers and histograms ----

typedef struct {
    relocd_model_config model;
    relocd_region region;
    const relocd_prior *priors; // each with the map index 0 or RELOCD_ANY_MAP
    size_t prior_count;
} relocd_posterior_config;

// Thread-safe.
relocd_posterior_config relocd_get_default_posterior_config(void);

// The prior times the likelihood of one perception on one map.
typedef struct relocd_posterior relocd_posterior;

// `map` and the arrays of `perception` must outlive `*posterior`, which the caller destroys.
// With priors, it runs a global search. RELOCD_IMPOSSIBLE if the region contains no pose on the
// map. Thread-safe.
relocd_status relocd_posterior_create(const relocd_context *context, const relocd_map *map,
                                      const relocd_perception *perception,
                                      const relocd_posterior_config *config,
                                      relocd_posterior **posterior);
void relocd_posterior_destroy(relocd_posterior *posterior);
// Returns the configured region, clipped to the map, so that its intervals are finite. Thread-safe.
relocd_region relocd_posterior_get_region(const relocd_posterior *posterior);

typedef enum {
    RELOCD_METHOD_EXACT,
    RELOCD_METHOD_REJECTION,
    RELOCD_METHOD_IMPORTANCE,
    RELOCD_METHOD_METROPOLIS, // this method and all that follow run Markov chains
    RELOCD_METHOD_METROPOLIS_HASTINGS,
    RELOCD_METHOD_METROPOLIS_WITHIN_GIBBS,
    RELOCD_METHOD_GIBBS_REJECTION,
    RELOCD_METHOD_GIBBS_GRID,
    RELOCD_METHOD_COUNT
} relocd_sampling_method;

typedef enum {
    RELOCD_PROPOSAL_DEFAULT, // uniform for rejection, and the envelope for importance sampling
    RELOCD_PROPOSAL_UNIFORM,
    RELOCD_PROPOSAL_GAUSSIAN,
} relocd_proposal_type;

#define RELOCD_AUTOMATIC SIZE_MAX

constexpr int RELOCD_MAX_GRID_CELLS = 4000000; // of a histogram, or of RELOCD_METHOD_GIBBS_GRID

typedef struct {
    relocd_sampling_method method;
    size_t sample_count; // at least 1
    uint64_t seed;
    double max_seconds; // a job with a longer estimated duration is rejected before it starts

    relocd_proposal_type proposal;
    relocd_gaussian gaussian; // for RELOCD_PROPOSAL_GAUSSIAN
    double log_k; // of the constant with likelihood <= k * proposal, for rejection; NAN to compute

    // Each may be RELOCD_AUTOMATIC. If `chain_count` and `thin` are, and there is no `initial`
    // pose, the chains are thinned until they have mixed.
    size_t chain_count, burn_in, thin;
    const relocd_pose *initial; // optional; without it, chains start from exact draws
    relocd_pose steps;          // bin widths of RELOCD_METHOD_GIBBS_GRID; 0 for automatic
} relocd_sampler_config;

// Thread-safe.
relocd_sampler_config relocd_get_default_sampler_config(void);

typedef enum {
    RELOCD_DIAGNOSTIC_NONE,
    // Reasons for rejecting a job.
    RELOCD_DIAGNOSTIC_TOO_SLOW,           // see `estimated_seconds`
    RELOCD_DIAGNOSTIC_K_TOO_SMALL,        // `log_k` is a valid value
    RELOCD_DIAGNOSTIC_GRID_TOO_LARGE,     // see `chains.bin_counts`
    RELOCD_DIAGNOSTIC_IMPOSSIBLE_INITIAL, // the density is zero at `initial`
    RELOCD_DIAGNOSTIC_NO_WEIGHT,          // the density is zero at every proposal
    // Warnings about the samples.
    RELOCD_DIAGNOSTIC_UNEVEN_WEIGHTS,     // few draws carry the weight, or most mass was missed
    RELOCD_DIAGNOSTIC_SHORT_CHAINS,       // too short for convergence statistics
    RELOCD_DIAGNOSTIC_NOT_MIXED,          // within the modes
    RELOCD_DIAGNOSTIC_WRONG_MODE_WEIGHTS, // between the modes
} relocd_sampler_diagnostic;

typedef struct {
    size_t chain_count, burn_in, thin;
    size_t mode_count;
    double r_hat;             // within modes; NAN if the chains are too short
    double mode_weight_error; // largest difference from a mode's fraction of exact draws
    size_t bin_counts[3];     // of RELOCD_METHOD_GIBBS_GRID
} relocd_chain_report;

typedef struct {
    relocd_pose *poses; // chain after chain
    double *weights;    // of importance sampling, normalized; otherwise nullptr
    size_t count;       // fewer than requested if not complete
    bool complete;      // false if the context was cancelled
    relocd_sampler_diagnostic diagnostic;
    double acceptance_rate, effective_sample_size;
    double log_evidence;      // NAN from Markov chains
    double log_k;             // of rejection sampling
    double estimated_seconds; // of a rejected job
    relocd_chain_report chains;
} relocd_samples;

// The caller frees `*samples`. With RELOCD_TOO_LARGE, a `diagnostic` other than NONE and the
// members that it names are still set. Needs exclusive access to `posterior`.
relocd_status relocd_posterior_sample(const relocd_context *context, relocd_posterior *posterior,
                                      const relocd_sampler_config *config, relocd_samples *samples);
void relocd_samples_free(relocd_samples *samples);
// Returns the number of poses in one of `samples->chains.chain_count` chains. Thread-safe.
size_t relocd_samples_get_chain_length(const relocd_samples *samples, size_t chain_index);

typedef enum { RELOCD_MARGINAL_NONE, RELOCD_MARGINAL_XY, RELOCD_MARGINAL_THETA } relocd_marginal;

// A zeroed config is the default.
typedef struct {
    relocd_marginal marginal;
    relocd_pose steps; // the largest bin width along each axis; 0 for automatic
} relocd_histogram_config;

// Equal bins along one axis.
typedef struct {
    double low, step;
    size_t count;
} relocd_bins;

typedef struct {
    relocd_bins axes[3];   // x, y, theta; an axis that is marginalized has one bin
    double *probabilities; // x varies fastest, then y; nullptr if not complete
    double log_evidence;
    bool complete; // false if the context was cancelled
} relocd_histogram;

// Integrates the posterior over each cell. The caller frees `*histogram`. RELOCD_TOO_LARGE if
// `axes`, which is still set, has over RELOCD_MAX_GRID_CELLS cells, or if the posterior is too
// diffuse to represent. Needs exclusive access to `posterior`.
relocd_status relocd_posterior_compute_histogram(const relocd_context *context,
                                                 relocd_posterior *posterior,
                                                 const relocd_histogram_config *config,
                                                 relocd_histogram *histogram);
void relocd_histogram_free(relocd_histogram *histogram);

// ---- Tracking ----

typedef enum {
    RELOCD_MOTION_DIFFERENTIAL,    // errors are mostly along the path and in heading
    RELOCD_MOTION_OMNIDIRECTIONAL, // errors are isotropic
    RELOCD_MOTION_NONE,            // a random walk, for a robot without odometry
    RELOCD_MOTION_TYPE_COUNT
} relocd_motion_type;

// Standard deviations: finite and >= 0. Variance grows in proportion to the motion.
typedef struct {
    relocd_motion_type type;
    double xy_per_metre, xy_per_radian;       // of position, after one metre and after one radian
    double theta_per_metre, theta_per_radian; // of heading, likewise
    double walk_xy, walk_theta;               // of one step of the random walk
} relocd_motion_config;

typedef enum {
    RELOCD_RESAMPLE_SYSTEMATIC,
    RELOCD_RESAMPLE_STRATIFIED,
    RELOCD_RESAMPLE_RESIDUAL,
    RELOCD_RESAMPLE_MULTINOMIAL,
    RELOCD_RESAMPLE_SCHEME_COUNT
} relocd_resampling_scheme;

typedef enum {
    RELOCD_RESAMPLE_NEVER,
    RELOCD_RESAMPLE_ALWAYS,
    RELOCD_RESAMPLE_BELOW_COUNT,    // if the effective sample size is below `threshold`
    RELOCD_RESAMPLE_BELOW_FRACTION, // if it is below that fraction of the particle count
    RELOCD_RESAMPLE_CONDITION_COUNT
} relocd_resampling_condition;

typedef struct {
    relocd_resampling_scheme scheme;
    relocd_resampling_condition condition;
    double threshold; // > 0 where it is used, and <= 1 as a fraction
} relocd_resampling_config;

typedef struct {
    size_t min_particles, max_particles; // KLD sampling, 1 <= min <= max; equal for a fixed count
    relocd_motion_config motion;
    relocd_model_config model;
    relocd_resampling_config resampling;
    relocd_status_thresholds thresholds;
    bool recovery; // run a global search when perceptions stop fitting
} relocd_belief_config;

// Thread-safe.
relocd_belief_config relocd_get_default_belief_config(void);

// A borrowed array of weighted poses.
typedef struct {
    const relocd_pose *poses;
    // Finite or -INFINITY, and not all -INFINITY. They need not be normalized.
    const double *log_weights;
    size_t count;
} relocd_particles;

// Writes the normalized logarithms of `count` weights, or equal ones if `weights` is nullptr.
// RELOCD_INVALID_ARGUMENT if a weight is negative or not finite, or all are 0. Thread-safe.
relocd_status relocd_compute_log_weights(const double *weights, size_t count, double *log_weights);

enum { RELOCD_BELIEF_MAX_HYPOTHESES = 50 };

// Faults that a belief has detected. docs/beliefs.md gives the condition of each.
typedef enum {
    RELOCD_ALERT_SCANNER_BLOCKED,
    RELOCD_ALERT_SCAN_REPEATED,
    RELOCD_ALERT_ODOMETRY_JUMP,
    RELOCD_ALERT_ODOMETRY_MISMATCH,
    RELOCD_ALERT_POSE_JUMP,
    RELOCD_ALERT_MAP_MISMATCH,
    RELOCD_ALERT_COUNT
} relocd_alert;

typedef struct {
    relocd_localization_status status;
    double off_map_probability;
    double effective_sample_size;
    uint32_t alerts;         // bit i is set if the relocd_alert i is raised
    size_t hypothesis_count; // at least 1, even when lost
    // By decreasing probability. An inlier fraction is that of the last perception, or 0.
    relocd_hypothesis hypotheses[RELOCD_BELIEF_MAX_HYPOTHESES];
} relocd_belief_summary;

// The pose distribution of one robot. Immutable, so any number of threads may share it: an
// operation creates `*next`, which the caller destroys, and a failed one changes nothing. It keeps
// no reference to a map.
typedef struct relocd_belief relocd_belief;

typedef enum {
    RELOCD_START_POSE,
    RELOCD_START_REGION,
    RELOCD_START_PERCEPTION,
    RELOCD_START_PARTICLES
} relocd_start_type;

// The initial distribution. Members that `type` does not use are ignored.
typedef struct {
    relocd_start_type type;
    relocd_pose pose;                    // POSE
    const relocd_covariance *covariance; // POSE; optional, and positive semidefinite
    relocd_region region;                // REGION and PERCEPTION
    const relocd_perception *perception; // PERCEPTION
    relocd_particles particles;          // PARTICLES
    uint64_t seed;
} relocd_belief_start;

typedef struct {
    bool complete;  // false if the context was cancelled: the status is OK, and the belief nullptr
    bool perceived; // the update had a measurement that could be used
    bool resampled; // the particles were resampled
    bool searched;  // a global search ran
    size_t attempt_count, acceptance_count; // of RELOCD_UPDATE_REJECTION, also if it fails
} relocd_belief_report;

// The caller destroys `*belief`. RELOCD_IMPOSSIBLE if the region contains no pose on the map, or
// the covariance is not positive semidefinite. A perception that fits nowhere gives a belief that
// is lost. Thread-safe.
relocd_status relocd_belief_create(const relocd_context *context, const relocd_map *map,
                                   const relocd_belief_config *config,
                                   const relocd_belief_start *start, relocd_belief **belief,
                                   relocd_belief_report *report);
void relocd_belief_destroy(relocd_belief *belief);

typedef enum { RELOCD_UPDATE_IMPORTANCE, RELOCD_UPDATE_REJECTION } relocd_update_method;

// Every member is optional.
typedef struct {
    const relocd_pose *odometry; // in the odometry frame; the first one only sets the reference
    const relocd_pose *delta;    // the motion in the robot frame; not together with `odometry`
    bool odometry_reset;         // discard the reference first
    const relocd_perception *perception; // it need not have a valid measurement
    relocd_update_method method;
} relocd_update;

// Applies the motion and then the perception. RELOCD_IMPOSSIBLE if RELOCD_UPDATE_REJECTION accepts
// too few proposals, and RELOCD_TOO_LARGE if the pose would exceed 1e9 m. Thread-safe.
relocd_status relocd_belief_update(const relocd_context *context, const relocd_belief *belief,
                                   const relocd_map *map, const relocd_update *update,
                                   relocd_belief **next, relocd_belief_report *report);
// Moves the belief to `map`, which is another floor or a new revision. If `is_revision` and the
// robot's surroundings are unchanged, `*next` keeps the status. Otherwise it is ambiguous, and its
// next perception starts a global search. Thread-safe.
relocd_status relocd_belief_change_map(const relocd_context *context, const relocd_belief *belief,
                                       const relocd_map *map, bool is_revision,
                                       relocd_belief **next);
// Draws `particle_count` > 0 particles of equal weight. A fixed particle count in the config
// becomes `particle_count`. `seed` is optional, and restarts the random sequence. Thread-safe.
relocd_status relocd_belief_resample(const relocd_context *context, const relocd_belief *belief,
                                     size_t particle_count, const uint64_t *seed,
                                     relocd_belief **next);
// Replaces each pose p by relocd_compose_poses(transform, p). Thread-safe.
relocd_status relocd_belief_transform(const relocd_context *context, const relocd_belief *belief,
                                      relocd_pose transform, relocd_belief **next);

// The result is valid until `belief` is destroyed. Thread-safe.
const relocd_belief_summary *relocd_belief_get_summary(const relocd_belief *belief);
// The result is valid until `belief` is destroyed. Thread-safe.
relocd_particles relocd_belief_get_particles(const relocd_belief *belief);
// Returns the logarithm of the sum of the particle weights. Thread-safe.
double relocd_belief_compute_log_total_weight(const relocd_belief *belief);
// Writes `sample_count` independent draws to `samples`. Thread-safe.
relocd_status relocd_belief_sample(const relocd_context *context, const relocd_belief *belief,
                                   uint64_t seed, size_t sample_count, relocd_pose *samples);
// Returns the fraction of the particle weight inside `region`. Thread-safe.
double relocd_belief_compute_probability_in(const relocd_belief *belief,
                                            const relocd_region *region);
// Returns the fraction of the particle weight within `tolerance` of `pose`. Thread-safe.
double relocd_belief_compute_probability_near(const relocd_belief *belief, relocd_pose pose,
                                              relocd_tolerance tolerance);
// Returns whether a particle with nonzero weight is exactly at `pose`. Thread-safe.
bool relocd_belief_has_particle(const relocd_belief *belief, relocd_pose pose);

// ---- The state of a belief ----
//
// Plain data for the caller to store. docs/beliefs.md explains the members.

enum {
    RELOCD_COMPONENT_DIMENSION = 5,
    RELOCD_OPENING_COUNT = 2,
    RELOCD_MAX_PATCHES = 384,
    RELOCD_MAX_REFERENCE_POINTS = 128,
    RELOCD_SCAN_DIGEST_COUNT = 4,
    RELOCD_MAP_PROBE_COUNT = 128,
};

// One mode of a belief: a Gaussian over the pose and the odometry calibration.
typedef struct {
    uint64_t id; // above 0, and never reused within a belief
    size_t map_index;
    double log_weight;     // normalized over the components
    double log_prior_odds; // against one unlisted pose, before the evidence in the window
    size_t particle_count; // its particles follow those of the components before it
    relocd_pose pose;
    double scale_error;   // true distance / odometry distance - 1
    double heading_drift; // radians per metre that odometry omits
    // Of x, y, theta, `scale_error` and `heading_drift`; symmetric.
    double covariance[RELOCD_COMPONENT_DIMENSION][RELOCD_COMPONENT_DIMENSION];
    double inlier_fraction; // of the last perception
    relocd_point
        openings[RELOCD_OPENING_COUNT]; // where beams last passed through walls, newest first
} relocd_component;

typedef enum {
    RELOCD_PATCH_SURFACE,
    RELOCD_PATCH_OBJECT, // an endpoint on a small or irregular segment of a scan
    RELOCD_PATCH_POINT,
    RELOCD_PATCH_OBSERVATION, // without an id; higher values encode the map's landmark ids
} relocd_patch_type;

// A piece of surface, or a landmark, that has been counted as evidence. In centimetres.
typedef struct {
    int32_t x, y, origin_x, origin_y; // of the endpoint and the sensor, in the window's frame
    int32_t odometer;                 // the window's, when it was observed
    int32_t type;                     // a relocd_patch_type, or higher
} relocd_patch;

typedef struct {
    relocd_pose pose;             // of the robot, in the window's frame
    double odometer;              // metres travelled in that frame
    double hit_count, miss_count; // recent patches, under the component that fitted them best
    size_t patch_count;
    relocd_patch patches[RELOCD_MAX_PATCHES];
} relocd_evidence_window;

typedef struct {
    double unlisted_probability; // that the robot is on the map, but in no component
    double support, deficit;     // nats; `support` - `deficit` is the log odds of being on the map
    double mean_fit;             // of recent perceptions: 1 if perfect, 0 if as off the map
    uint64_t confirmed_id;       // of the component that was all but certain after the last search
    bool was_kidnapped;          // the scans broke off, which is why the prior is unchecked
    bool is_prior_unchecked;     // the components have yet to be compared with a global search
    bool was_lost;               // at the last search
    // In perceptions' worth of new patches: between two searches, and left before the next.
    double backoff_interval, backoff_remaining;
    relocd_region start_region; // contains the origin of the window's frame
} relocd_recovery_state;

// The endpoints of a recent scan, which later scans are compared with.
typedef struct {
    size_t point_count;
    struct {
        int32_t x, y;   // millimetres, in the robot frame of that scan
        bool is_mapped; // it is on a wall of the map
    } points[RELOCD_MAX_REFERENCE_POINTS];
    relocd_pose odometry_motion, tracked_motion; // since that scan
} relocd_reference_scan;

typedef struct {
    relocd_reference_scan reference;
    struct {
        uint64_t digest;
        double travel;                 // by odometry since the scan first arrived, in metres
    } scans[RELOCD_SCAN_DIGEST_COUNT]; // newest first
    relocd_pose last_delta;            // the last motion that was not zero
    relocd_pose pending_motion;        // since the last perception
    bool is_in_aisle;                  // the last perception left the position along it unobserved
    bool is_stalled;                   // odometry advances while the scans do not change
    double noise_ratio;                // of odometry's observed variance to the configured one
    double mismatch_metres;            // accumulated disagreement of odometry with the track
    uint64_t localized_id;             // of the component that was last localized, or 0
    uint32_t alert_durations[RELOCD_ALERT_COUNT]; // perceptions for which each stays raised
} relocd_diagnostics_state;

// Samples of the map around the robot, which show whether a new revision differs there.
typedef struct {
    bool is_set;
    relocd_pose centre;
    uint8_t distances[RELOCD_MAP_PROBE_COUNT];
} relocd_map_fingerprint;

// Everything in a belief but its particles.
typedef struct {
    relocd_belief_config config;
    uint64_t random_state;
    bool has_odometry;
    relocd_pose odometry; // the last one received
    // By decreasing weight. Without any, the particles alone are the distribution.
    size_t component_count;
    relocd_component components[RELOCD_BELIEF_MAX_HYPOTHESES];
    uint64_t last_component_id;
    double map_sigma, map_sigma_theta; // of the map's error, which reported covariances include
    relocd_evidence_window window;
    relocd_recovery_state recovery;
    relocd_diagnostics_state diagnostics;
    relocd_map_fingerprint fingerprint;
    relocd_belief_summary summary;
} relocd_belief_state;

// Sets the members from `component_count` to `fingerprint` as for a belief that starts from given
// particles, with the probabilities that the robot is off the map, and otherwise far from them.
void relocd_belief_state_reset(relocd_belief_state *state, double off_map_probability,
                               double unlisted_probability);

// The result is valid until `belief` is destroyed. Thread-safe.
const relocd_belief_state *relocd_belief_get_state(const relocd_belief *belief);
// Copies `state` and `particles` into `*belief`, which the caller destroys. With the values that a
// belief gave, it continues bit for bit. If the particles or the thresholds were edited, set
// `recompute_summary`. Thread-safe.
relocd_status relocd_belief_restore(const relocd_context *context, const relocd_belief_state *state,
                                    relocd_particles particles, bool recompute_summary,
                                    relocd_belief **belief);
// Restarts the random sequence of a belief that is restored from `state`.
void relocd_belief_state_set_seed(relocd_belief_state *state, uint64_t seed);

// ---- Simulation ----

typedef struct {
    relocd_pose mount;
    size_t beam_count;    // at least 1; also the largest number of observations
    double field_of_view; // centred on the mount's x axis, in (0, 2 pi]
    double range_max;
    double sigma_range;   // standard deviation of each range
    double sigma_bearing; // standard deviation of an observation's bearing; beams have none
} relocd_scanner_config;

// Returns 360 beams over a full turn, to 30 m, with 1 cm of noise. Thread-safe.
relocd_scanner_config relocd_get_default_scanner_config(void);

typedef struct {
    relocd_pose pose;
    // One scan if the map has a grid. Otherwise the nearest landmarks in view, by increasing range
    // and perhaps none, whose ids belong to the map.
    relocd_perception perception;
    void *storage; // private
} relocd_simulation;

// Simulates a perception at `pose`, or at a random pose 0.3 m clear of obstacles if it is nullptr.
// The caller frees `*simulation`. RELOCD_IMPOSSIBLE if no such pose is found. Thread-safe.
relocd_status relocd_simulate(const relocd_context *context, const relocd_map *map,
                              const relocd_scanner_config *scanner, const relocd_pose *pose,
                              uint64_t seed, relocd_simulation *simulation);
void relocd_simulation_free(relocd_simulation *simulation);

// Generates a `width` x `height` metre warehouse with identical aisles in its western half and
// irregular stock in the other. The caller frees `*grid`. Thread-safe.
relocd_status relocd_generate_warehouse(const relocd_context *context, double width, double height,
                                        double resolution, uint64_t seed, relocd_grid *grid);
// Only for a grid from relocd_generate_warehouse.
void relocd_grid_free(relocd_grid *grid);

// ---- Validation ----
//
// Each function returns nullptr if its argument is valid, or else static text that names the member
// and its allowed values. The functions above apply the same checks. All are thread-safe.

const char *relocd_validate_context(const relocd_context *context);
const char *relocd_validate_gaussian(const relocd_gaussian *gaussian);
const char *relocd_validate_region(const relocd_region *region);
const char *relocd_validate_map_layers(const relocd_map_layers *layers);
const char *relocd_validate_perception(const relocd_perception *perception);
const char *relocd_validate_model_config(const relocd_model_config *config);
const char *relocd_validate_localize_config(const relocd_localize_config *config);
const char *relocd_validate_posterior_config(const relocd_posterior_config *config);
const char *relocd_validate_sampler_config(const relocd_sampler_config *config);
const char *relocd_validate_histogram_config(const relocd_histogram_config *config);
const char *relocd_validate_resampling_config(const relocd_resampling_config *config);
const char *relocd_validate_belief_config(const relocd_belief_config *config);
const char *relocd_validate_particles(const relocd_particles *particles);
const char *relocd_validate_belief_start(const relocd_belief_start *start);
const char *relocd_validate_update(const relocd_update *update);
const char *relocd_validate_belief_state(const relocd_belief_state *state);
const char *relocd_validate_scanner_config(const relocd_scanner_config *config);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
