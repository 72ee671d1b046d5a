#include "core/model/field_terms.h"

#include <string.h>

// Loops run over whole vectors, so that none needs a scalar tail.
constexpr int VECTOR_SIZE = 16;

// The ChainCosts of each lane.
typedef struct {
    alignas(64) float hit[BATCH_SIZE], miss[BATCH_SIZE];
} BatchCosts;

static inline ChainCosts get_costs(const BatchCosts *costs, size_t lane) {
    return (ChainCosts){costs->hit[lane], costs->miss[lane]};
}

static inline void set_costs(BatchCosts *costs, size_t lane, ChainCosts value) {
    costs->hit[lane] = value.hit;
    costs->miss[lane] = value.miss;
}

// Poses and box sizes in the field's local coordinates, and their accumulated costs.
typedef struct {
    alignas(64) float x[BATCH_SIZE], y[BATCH_SIZE], cosine[BATCH_SIZE], sine[BATCH_SIZE];
    alignas(64) float translation[BATCH_SIZE], rotation[BATCH_SIZE];
    BatchCosts costs, min_costs;
} Batch;

static inline void set_lane(Batch *batch, const DistanceField *distance_field, size_t lane,
                            Pose pose) {
    const Pose local = distance_field_to_local(distance_field, pose);
    const Point direction = compute_direction(local.theta);
    batch->x[lane] = (float)local.x;
    batch->y[lane] = (float)local.y;
    batch->cosine[lane] = (float)direction.x;
    batch->sine[lane] = (float)direction.y;
}

// Three plain loops: find the cells, load them, and interpolate. They match gather instructions.
__attribute__((always_inline)) static inline void add_term(Batch *restrict batch,
                                                           const DistanceField *distance_field,
                                                           FieldTerm term, size_t lane_count,
                                                           bool is_bounding) {
    alignas(64) float u[BATCH_SIZE];
    alignas(64) float v[BATCH_SIZE];
    alignas(64) float slack[BATCH_SIZE];
    alignas(64) int32_t cell[BATCH_SIZE];
    alignas(64) uint32_t below[BATCH_SIZE];
    alignas(64) uint32_t above[BATCH_SIZE];
    const int32_t width = distance_field->width;
    const float last_x = (float)(width - 2);
    const float last_y = (float)(distance_field->height - 2);
    for (size_t i = 0; i < lane_count; i++) {
        const float dx = batch->cosine[i] * term.x - batch->sine[i] * term.y;
        const float dy = batch->sine[i] * term.x + batch->cosine[i] * term.y;
        const float x = min_float(max_float(batch->x[i] + dx, 0), last_x);
        const float y = min_float(max_float(batch->y[i] + dy, 0), last_y);
        cell[i] = (int32_t)y * width + (int32_t)x;
        u[i] = x - (float)(int32_t)x;
        v[i] = y - (float)(int32_t)y;
        // The interpolated distance changes by at most the L1 length of the term's displacement.
        if (is_bounding)
            slack[i] =
                batch->translation[i] +
                batch->rotation[i] * (fabsf(dx) + fabsf(dy) + batch->rotation[i] * term.range);
    }
    const uint16_t *distances = distance_field->distances;
#pragma GCC unroll 4
    for (size_t i = 0; i < lane_count; i++) {
        memcpy(&below[i], distances + cell[i], sizeof below[i]);
        memcpy(&above[i], distances + width + cell[i], sizeof above[i]);
    }
    const float sign = term.sign / DISTANCE_STEPS_PER_CELL;
    for (size_t i = 0; i < lane_count; i++) {
        const float low_left = (float)(int32_t)(below[i] & 0xffffU);
        const float high_left = (float)(int32_t)(above[i] & 0xffffU);
        const float low = low_left + u[i] * ((float)(int32_t)(below[i] >> 16U) - low_left);
        const float high = high_left + u[i] * ((float)(int32_t)(above[i] >> 16U) - high_left);
        const float residual = sign * (low + v[i] * (high - low)) + term.offset;
        set_costs(&batch->costs, i,
                  chain_costs_add(get_costs(&batch->costs, i), term.loss, residual));
        if (is_bounding)
            set_costs(
                &batch->min_costs, i,
                chain_costs_add(get_costs(&batch->min_costs, i), term.loss, residual - slack[i]));
    }
}

// A run of misses does not continue from the discs into the endpoints.
static inline void restart_chain(Batch *batch) {
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        set_costs(&batch->costs, i, chain_costs_restart(get_costs(&batch->costs, i)));
        set_costs(&batch->min_costs, i, chain_costs_restart(get_costs(&batch->min_costs, i)));
    }
}

__attribute__((always_inline)) static inline void add_terms(Batch *batch, const FieldTerms *terms,
                                                            size_t count, bool is_bounding) {
    const size_t vector_count = (min_size(count, BATCH_SIZE) + VECTOR_SIZE - 1) / VECTOR_SIZE;
    for (size_t p = 0; p < terms->count; p++) {
        if (p == terms->disc_count)
            restart_chain(batch);
        if (vector_count == BATCH_SIZE / VECTOR_SIZE)
            add_term(batch, terms->distance_field, terms->items[p], BATCH_SIZE, is_bounding);
        else
            add_term(batch, terms->distance_field, terms->items[p], vector_count * VECTOR_SIZE,
                     is_bounding);
    }
}

void KERNEL(field_terms_evaluate)(const FieldTerms *terms, const Pose *poses, size_t count,
                                  double *log_likelihoods) {
    const DistanceField distance_field = *terms->distance_field;
    Batch batch = {};
    for (size_t i = 0; i < count; i++)
        set_lane(&batch, &distance_field, i, poses[i]);
    add_terms(&batch, terms, count, false);
    for (size_t i = 0; i < count; i++)
        log_likelihoods[i] = field_terms_get_log_likelihood(
            terms, chain_costs_get_total(get_costs(&batch.costs, i)));
}

void KERNEL(field_terms_bound)(const FieldTerms *terms, Box *boxes, size_t count) {
    const DistanceField distance_field = *terms->distance_field;
    const double rounding = (distance_field.width + distance_field.height) * 0x1p-20;
    Batch batch = {};
    for (size_t i = 0; i < count; i++) {
        const Pose half = boxes[i].half;
        set_lane(&batch, &distance_field, i, boxes[i].centre);
        batch.translation[i] =
            (float)((half.x + half.y) * distance_field.cells_per_metre + rounding);
        batch.rotation[i] = (float)half.theta;
    }
    add_terms(&batch, terms, count, true);
    for (size_t i = 0; i < count; i++) {
        boxes[i].log_density = field_terms_get_log_likelihood(
            terms, chain_costs_get_total(get_costs(&batch.costs, i)));
        boxes[i].log_upper_bound = field_terms_get_log_likelihood(
            terms, chain_costs_get_total(get_costs(&batch.min_costs, i)));
    }
}
