#include "core/sampler/mixing.h"

constexpr double STUCK_R_HAT = 1000;
constexpr double MIN_EFFECTIVE_COUNT = 30;
// A mode's weight may be off by this much, plus this many standard errors.
constexpr double WEIGHT_TOLERANCE = 0.03;
constexpr double WEIGHT_STANDARD_ERRORS = 3;

// The three residuals, and their length, which shows chains that differ only in spread.
constexpr int QUANTITIES = 4;
// Autocorrelations are taken between means of blocks, of which there are about this many.
constexpr int BLOCKS = 1024;

typedef struct {
    double mean, variance;
} Moments;

static Moments compute_moments(const float *values, size_t count) {
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double offset = values[i] - values[0];
        sum += offset;
        squares += square(offset);
    }
    const double n = (double)count;
    return (Moments){values[0] + sum / n, (squares - square(sum) / n) / max_double(n - 1, 1)};
}

double trace_r_hat(Trace trace) {
    const size_t half = trace.length / 2;
    const double halves = 2 * (double)trace.chains;
    double within = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < 2 * trace.chains; i++) {
        const Moments part =
            compute_moments(trace.values + i / 2 * trace.length + i % 2 * half, half);
        within += part.variance / halves;
        sum += part.mean;
        squares += square(part.mean);
    }
    const double between = (squares - square(sum) / halves) / (halves - 1);
    if (within <= 0)
        return STUCK_R_HAT;
    return min_double(sqrt(1 - 1 / (double)half + between / within), STUCK_R_HAT);
}

// Geyer's initial positive sequence. Covariances are taken about the mean of all chains, so chains
// that disagree count as correlated at every lag.
double trace_effective_size(Trace trace) {
    const size_t count = trace.chains * trace.length;
    const Moments all = compute_moments(trace.values, count);
    const size_t width = min_size((count + BLOCKS - 1) / BLOCKS, trace.length);
    const size_t blocks = trace.length / width;
    double products[BLOCKS + 1] = {};
    for (size_t chain = 0; chain < trace.chains; chain++) {
        double means[BLOCKS];
        for (size_t b = 0; b < blocks; b++) {
            const float *block = trace.values + chain * trace.length + b * width;
            means[b] = compute_moments(block, width).mean - all.mean;
            for (size_t lag = 0; lag <= b; lag++)
                products[lag] += means[b] * means[b - lag];
        }
    }
    double total = -products[0];
    for (size_t lag = 0; lag < blocks && products[lag] + products[lag + 1] > 0; lag += 2)
        total += 2 * (products[lag] + products[lag + 1]);
    if (all.variance <= 0)
        return 1;
    const double variance_of_mean = max_double(total, 0) / square((double)(trace.chains * blocks));
    return clamp(all.variance / variance_of_mean, 1, (double)count);
}

// Bounded, like a rank, so that a few far poses cannot swamp the rest.
static float clip_residual(double residual) {
    return (float)clamp(residual, -3, 3);
}

static bool check_mode_weights(const Modes *modes, const size_t *counts, Samples *samples) {
    const double count = (double)samples->count;
    bool are_correct = true;
    samples->chains.mode_weight_error = 0;
    for (size_t m = 0; m <= modes->count; m++) {
        const double weight = modes->weights[m];
        const double error = fabs((double)counts[m] / count - weight);
        const double variance =
            max_double(weight * (1 - weight), 0) * (1 / count + 1 / (double)modes->draws);
        are_correct &= error <= WEIGHT_TOLERANCE + WEIGHT_STANDARD_ERRORS * sqrt(variance);
        samples->chains.mode_weight_error = max_double(samples->chains.mode_weight_error, error);
    }
    return are_correct;
}

// Fills the traces, each `length` a chain, and counts the poses in each mode.
static void trace_residuals(const Modes *modes, const Samples *samples, size_t length,
                            float *traces, size_t *counts) {
    const size_t size = samples->chains.chain_count * length;
    const Pose *pose = samples->poses;
    for (size_t chain = 0; chain < samples->chains.chain_count; chain++) {
        const size_t own_length = relocd_samples_get_chain_length(samples, chain);
        for (size_t i = 0; i < own_length; i++) {
            Pose z = {0, 0, 0};
            counts[modes_label(modes, *pose++, &z)]++;
            const double values[QUANTITIES] = {z.x, z.y, z.theta, sqrt(squared_norm(z)) - 1};
            for (size_t q = 0; i < length && q < QUANTITIES; q++)
                traces[q * size + chain * length + i] = clip_residual(values[q]);
        }
    }
}

Status assess_mixing(const Context *context, const Modes *modes, Samples *samples) {
    ChainReport *report = &samples->chains;
    const size_t length = samples->count / report->chain_count;
    if (length < MIN_CHAIN_LENGTH) {
        samples->diagnostic = RELOCD_DIAGNOSTIC_SHORT_CHAINS;
        samples->effective_sample_size = (double)min_size(samples->count, 1);
        report->r_hat = NAN;
        return RELOCD_OK;
    }
    const size_t size = report->chain_count * length;
    float *traces = context_allocate_zeroed(context, QUANTITIES * size, sizeof *traces);
    if (!traces)
        return RELOCD_OUT_OF_MEMORY;
    size_t counts[MAX_MODES + 1] = {};
    trace_residuals(modes, samples, length, traces, counts);
    report->r_hat = 0;
    samples->effective_sample_size = INFINITY;
    for (size_t q = 0; q < QUANTITIES; q++) {
        const Trace trace = {traces + q * size, report->chain_count, length};
        report->r_hat = max_double(report->r_hat, trace_r_hat(trace));
        samples->effective_sample_size =
            min_double(samples->effective_sample_size, trace_effective_size(trace));
    }
    memory_free(traces);
    const bool mixed =
        report->r_hat <= MIXED_R_HAT &&
        samples->effective_sample_size >= min_double(MIN_EFFECTIVE_COUNT, (double)size / 2);
    samples->diagnostic = check_mode_weights(modes, counts, samples)
                              ? RELOCD_DIAGNOSTIC_NONE
                              : RELOCD_DIAGNOSTIC_WRONG_MODE_WEIGHTS;
    if (!mixed)
        samples->diagnostic = RELOCD_DIAGNOSTIC_NOT_MIXED;
    return RELOCD_OK;
}
