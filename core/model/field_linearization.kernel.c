#include "core/model/field_terms.h"

// Sums are kept in this many lanes on every instruction set, so that all give the same bits.
constexpr size_t LANE_COUNT = 8;
enum { SUM_COST, SUM_X, SUM_Y, SUM_T, SUM_XX, SUM_XY, SUM_XT, SUM_YY, SUM_YT, SUM_TT, SUM_COUNT };

// Endpoints, in metres along the field's axes from the robot.
typedef struct {
    float x[BATCH_SIZE], y[BATCH_SIZE];
    float extra_sigma[BATCH_SIZE];
    float weight[BATCH_SIZE];           // 0 for padding
    float u[BATCH_SIZE], v[BATCH_SIZE]; // within their cells
    float corners[4][BATCH_SIZE];       // the distances at those cells' corners, in steps
} Endpoints;

// Loads `count` rays from `first` on, and pads them to whole lanes. Returns the padded count.
static size_t load_endpoints(const DistanceField *field, const RaySubset *subset, size_t first,
                             size_t count, Pose local, Endpoints *restrict endpoints) {
    const Point heading = compute_direction(local.theta);
    const size_t padded_count = (count + LANE_COUNT - 1) / LANE_COUNT * LANE_COUNT;
    const double stride = (double)subset->source->count / (double)subset->count;
    for (size_t i = 0; i < padded_count; i++) {
        const double position = ((double)(int)(first + min_size(i, count - 1)) + 0.5) * stride;
        const Ray *ray = &subset->source->items[(int)position];
        const Point offset = rotate_point(ray->end, heading);
        const double x = clamp(local.x + offset.x * field->cells_per_metre, 0, field->width - 2);
        const double y = clamp(local.y + offset.y * field->cells_per_metre, 0, field->height - 2);
        const uint16_t *below = &field->distances[(int)y * field->width + (int)x];
        endpoints->x[i] = (float)offset.x;
        endpoints->y[i] = (float)offset.y;
        endpoints->extra_sigma[i] = (float)ray->extra_sigma;
        endpoints->weight[i] = i < count ? 1 : 0;
        endpoints->u[i] = (float)(x - (int)x);
        endpoints->v[i] = (float)(y - (int)y);
        endpoints->corners[0][i] = below[0];
        endpoints->corners[1][i] = below[1];
        endpoints->corners[2][i] = below[field->width];
        endpoints->corners[3][i] = below[field->width + 1];
    }
    return padded_count;
}

// The Geman-McClure loss of robust_loss_smooth, on bilinearly interpolated distances.
static void add_lanes(const FieldTerms *terms, const Endpoints *restrict endpoints, size_t first,
                      float sums[restrict SUM_COUNT][LANE_COUNT]) {
    constexpr float CELLS_PER_STEP = 1.0F / DISTANCE_STEPS_PER_CELL;
    const float metres_per_step = (float)terms->distance_field->grid.resolution * CELLS_PER_STEP;
    const float sigma = (float)terms->sigma;
    const float growth = (float)terms->sigma_growth;
    const float mean_weight = (float)terms->mean_weight;
    const float inverse_cap = 1 / terms->mean_loss.miss_cost;
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        const size_t i = first + lane;
        const float x = endpoints->x[i];
        const float y = endpoints->y[i];
        const float slope_below = endpoints->corners[1][i] - endpoints->corners[0][i];
        const float slope_above = endpoints->corners[3][i] - endpoints->corners[2][i];
        const float low = endpoints->corners[0][i] + endpoints->u[i] * slope_below;
        const float high = endpoints->corners[2][i] + endpoints->u[i] * slope_above;
        const float residual = (low + endpoints->v[i] * (high - low)) * metres_per_step;
        const float dx =
            (slope_below + endpoints->v[i] * (slope_above - slope_below)) * CELLS_PER_STEP;
        const float dy = (high - low) * CELLS_PER_STEP;
        const float dt = dy * x - dx * y;

        const float deviation = sigma * (1 + growth * sqrtf(x * x + y * y));
        const float precision =
            endpoints->weight[i] * mean_weight /
            (deviation * deviation + endpoints->extra_sigma[i] * endpoints->extra_sigma[i]);
        const float quadratic_cost = precision * residual * residual / 2;
        const float factor = 1 / (1 + quadratic_cost * inverse_cap);
        const float weight = precision * factor * factor;
        sums[SUM_COST][lane] += quadratic_cost * factor;
        sums[SUM_X][lane] += weight * residual * dx;
        sums[SUM_Y][lane] += weight * residual * dy;
        sums[SUM_T][lane] += weight * residual * dt;
        sums[SUM_XX][lane] += weight * dx * dx;
        sums[SUM_XY][lane] += weight * dx * dy;
        sums[SUM_XT][lane] += weight * dx * dt;
        sums[SUM_YY][lane] += weight * dy * dy;
        sums[SUM_YT][lane] += weight * dy * dt;
        sums[SUM_TT][lane] += weight * dt * dt;
    }
}

// Rotates `totals` from the field's axes to the map's, and adds them.
static void add_totals(const double totals[SUM_COUNT], Point axis, NormalEquations *sum) {
    const Point gradient = rotate_point((Point){totals[SUM_X], totals[SUM_Y]}, axis);
    const Point mixed = rotate_point((Point){totals[SUM_XT], totals[SUM_YT]}, axis);
    const Point first = rotate_point((Point){totals[SUM_XX], totals[SUM_XY]}, axis);
    const Point second = rotate_point((Point){totals[SUM_XY], totals[SUM_YY]}, axis);
    const Point x_row = rotate_point((Point){first.x, second.x}, axis);
    const Point y_row = rotate_point((Point){first.y, second.y}, axis);
    const Covariance information = {{{x_row.x, x_row.y, mixed.x},
                                     {x_row.y, y_row.y, mixed.y},
                                     {mixed.x, mixed.y, totals[SUM_TT]}}};
    sum->cost += totals[SUM_COST];
    sum->gradient[0] += gradient.x;
    sum->gradient[1] += gradient.y;
    sum->gradient[2] += totals[SUM_T];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            sum->information.at[row][column] += information.at[row][column];
}

void KERNEL(field_terms_linearize)(const FieldTerms *terms, const RaySubset *subset, Pose pose,
                                   NormalEquations *sum) {
    const DistanceField *field = terms->distance_field;
    const Pose local = distance_field_to_local(field, pose);
    float sums[SUM_COUNT][LANE_COUNT] = {};
    for (size_t first = 0; first < subset->count; first += BATCH_SIZE) {
        Endpoints endpoints = {};
        const size_t count = load_endpoints(
            field, subset, first, min_size(subset->count - first, BATCH_SIZE), local, &endpoints);
        for (size_t i = 0; i < count; i += LANE_COUNT)
            add_lanes(terms, &endpoints, i, sums);
    }
    double totals[SUM_COUNT] = {};
    for (size_t k = 0; k < SUM_COUNT; k++)
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            totals[k] += subset->weight * sums[k][lane];
    add_totals(totals, field->axis, sum);
}
