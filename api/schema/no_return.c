// A range's depth is its distance below range_max. Filler values have a depth within a narrow band.
#include "api/schema/no_return.h"

#include "api/base/numeric.h"

#include <math.h>

constexpr double MAX_BAND_METRES = 0.1;
constexpr double MAX_BAND_FRACTION = 0.05; // of range_max
constexpr size_t MIN_RUN_LENGTH = 3;
constexpr double MAX_QUANTIZATION_METRES = 0.01; // of a scanner's ranges

// An alternation is a beam on the other side of range_max than both neighbours. Noise centred on
// range_max gives one in 4 beams, and a surface that leaves the scanner's range almost none.
constexpr size_t MIN_ALTERNATION_COUNT = 3;
constexpr size_t MAX_BEAMS_PER_ALTERNATION = 12;

constexpr double MAX_ARC_RATIO = 1.5;        // to the widest arc of a flat wall
constexpr double NOISE_DEPTH_IN_MEDIANS = 6; // 4 standard deviations of a half-normal distribution
constexpr size_t DEPTH_BIN_COUNT = 100;

typedef struct {
    double *ranges;
    size_t count;
    double range_max, angle_increment;
    double band; // metres
} RangeBand;

static bool is_in_band(const RangeBand *scan, size_t index) {
    return fabs(scan->ranges[index] - scan->range_max) < scan->band;
}

static bool is_return_in_band(const RangeBand *scan, size_t index) {
    return is_in_band(scan, index) && scan->ranges[index] < scan->range_max;
}

// Returns whether `run_length` consecutive beams span a wider arc than a flat wall can whose ranges
// differ by at most `range_spread`.
static bool is_wider_than_wall(const RangeBand *scan, size_t run_length, double range_spread) {
    return run_length >= MIN_RUN_LENGTH &&
           (double)(run_length - 1) * fabs(scan->angle_increment) >
               MAX_ARC_RATIO * 2 * acos(MAX(1 - range_spread / scan->range_max, 0));
}

// Removes the value of the longest run of equal returns in the band. A wall gives such a run too,
// but a short one, at its nearest point.
static void remove_constant_filler(const RangeBand *scan) {
    double value = 0;
    double largest = 0;
    size_t longest_run = 0;
    size_t run_length = 0;
    for (size_t i = 0; i < scan->count; i++) {
        if (!is_return_in_band(scan, i))
            continue;
        largest = MAX(largest, scan->ranges[i]);
        run_length = i > 0 && scan->ranges[i] == scan->ranges[i - 1] ? run_length + 1 : 1;
        if (run_length > longest_run) {
            longest_run = run_length;
            value = scan->ranges[i];
        }
    }
    const bool is_filler = (value == largest && longest_run >= MIN_RUN_LENGTH) ||
                           is_wider_than_wall(scan, longest_run, MAX_QUANTIZATION_METRES);
    for (size_t i = 0; is_filler && i < scan->count; i++)
        if (scan->ranges[i] == value)
            scan->ranges[i] = NAN;
}

static bool has_alternating_ranges(const RangeBand *scan) {
    size_t beam_count = 0;
    size_t alternation_count = 0;
    for (size_t i = 1; i + 1 < scan->count; i++) {
        if (!is_in_band(scan, i - 1) || !is_in_band(scan, i) || !is_in_band(scan, i + 1))
            continue;
        const bool is_return = is_return_in_band(scan, i);
        beam_count++;
        alternation_count += is_return != is_return_in_band(scan, i - 1) &&
                             is_return != is_return_in_band(scan, i + 1);
    }
    return alternation_count >= MIN_ALTERNATION_COUNT &&
           alternation_count * MAX_BEAMS_PER_ALTERNATION >= beam_count;
}

static bool has_wide_arc(const RangeBand *scan) {
    size_t longest_run = 0;
    size_t run_length = 0;
    for (size_t i = 0; i < scan->count; i++) {
        run_length = is_return_in_band(scan, i) ? run_length + 1 : 0;
        longest_run = MAX(longest_run, run_length);
    }
    return is_wider_than_wall(scan, longest_run, scan->band);
}

static double compute_median_depth(const RangeBand *scan) {
    const double bin_width = scan->band / DEPTH_BIN_COUNT;
    size_t histogram[DEPTH_BIN_COUNT + 1] = {};
    size_t return_count = 0;
    for (size_t i = 0; i < scan->count; i++) {
        if (is_return_in_band(scan, i)) {
            histogram[(size_t)((scan->range_max - scan->ranges[i]) / bin_width)]++;
            return_count++;
        }
    }
    size_t bin = 0;
    for (size_t sum = 0; 2 * sum < return_count; bin++)
        sum += histogram[bin];
    return (double)bin * bin_width;
}

// Removes the returns within the noise of the filler values, which cannot be told from them.
static void remove_noisy_filler(const RangeBand *scan) {
    const double min_range = scan->range_max - NOISE_DEPTH_IN_MEDIANS * compute_median_depth(scan);
    for (size_t i = 0; i < scan->count; i++)
        if (is_return_in_band(scan, i) && scan->ranges[i] >= min_range)
            scan->ranges[i] = NAN;
}

// NOLINTNEXTLINE(readability-non-const-parameter): `ranges` is written through `scan`.
void remove_filler_ranges(double *ranges, size_t count, double range_max, double angle_increment) {
    const RangeBand scan = {ranges, count, range_max, angle_increment,
                            MIN(MAX_BAND_METRES, MAX_BAND_FRACTION * range_max)};
    if (!isnormal(scan.band / DEPTH_BIN_COUNT) || scan.band < 0)
        return;
    if (has_alternating_ranges(&scan)) {
        remove_noisy_filler(&scan);
        return;
    }
    remove_constant_filler(&scan);
    if (has_wide_arc(&scan))
        remove_noisy_filler(&scan);
}
