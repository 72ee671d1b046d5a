#include "api/image/heat_map.h"

#include "api/base/numeric.h"

// From the lowest probability that is drawn to the peak.
constexpr Colour COLOUR_MAP[] = {{255, 214, 90}, {250, 140, 30}, {215, 40, 40}, {110, 0, 70}};
constexpr double MIN_PEAK_FRACTION = 1e-3; // lower cells are not drawn

constexpr int COLOUR_COUNT = sizeof COLOUR_MAP / sizeof *COLOUR_MAP;

static void draw_pixel(Canvas *canvas, int column, int row, double fraction) {
    const double heat = sqrt(fraction);
    const double position = MIN(heat * (COLOUR_COUNT - 1), COLOUR_COUNT - 1.001);
    const int shade = (int)position;
    const double opacity = MIN(4 * heat, 0.9);
    canvas_blend(canvas, column, row, COLOUR_MAP[shade], opacity);
    canvas_blend(canvas, column, row, COLOUR_MAP[shade + 1], opacity * (position - shade));
}

// Returns the upper edge of the last bin.
static double get_upper_edge(const relocd_bins *bins) {
    return bins->low + (double)bins->count * bins->step;
}

// Returns the index of the bin that contains `value`, or else of the nearest one.
static size_t find_bin(const relocd_bins *bins, double value) {
    return (size_t)(int)clamp((value - bins->low) / bins->step, 0, (double)bins->count - 1);
}

// Returns the maximum within `half_width` of `at`, so that a sub-pixel peak is still visible.
static double find_max_probability(const relocd_histogram *histogram, relocd_point at,
                                   double half_width) {
    const relocd_bins *x = &histogram->axes[0];
    const relocd_bins *y = &histogram->axes[1];
    if (at.x + half_width < x->low || at.x - half_width > get_upper_edge(x) ||
        at.y + half_width < y->low || at.y - half_width > get_upper_edge(y))
        return 0;
    double max_probability = 0;
    for (size_t j = find_bin(y, at.y - half_width); j <= find_bin(y, at.y + half_width); j++)
        for (size_t i = find_bin(x, at.x - half_width); i <= find_bin(x, at.x + half_width); i++)
            max_probability = MAX(max_probability, histogram->probabilities[j * x->count + i]);
    return max_probability;
}

void draw_heat_map(Canvas *canvas, const relocd_histogram *histogram) {
    double peak = 0;
    for (size_t i = 0; i < histogram->axes[0].count * histogram->axes[1].count; i++)
        peak = MAX(peak, histogram->probabilities[i]);
    const relocd_point step = {canvas->resolution * cos(canvas->origin.theta),
                               canvas->resolution * sin(canvas->origin.theta)};
    for (int row = 0; row < canvas->height; row++) {
        const relocd_point first = canvas_get_pixel_centre(canvas, 0, row);
        for (int column = 0; column < canvas->width; column++) {
            const relocd_point at = {first.x + column * step.x, first.y + column * step.y};
            const double probability = find_max_probability(histogram, at, canvas->resolution / 2);
            if (probability > MIN_PEAK_FRACTION * peak)
                draw_pixel(canvas, column, row, probability / peak);
        }
    }
}
