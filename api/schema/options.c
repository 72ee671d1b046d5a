#include "api/schema/options.h"

#include "api/base/numeric.h"
#include "api/json/write.h"

#include <unistd.h>

uint64_t read_entropy(Problem *problem) {
    uint64_t bits = 0;
    if (getentropy(&bits, sizeof bits) != 0)
        problem_raise(problem, (ErrorCode){500, "no_entropy"}, "",
                      "The system gave no random numbers.");
    return bits;
}

uint64_t read_seed(Field body) {
    const Field seed = field_get(body, "seed");
    // 48 bits, because some JSON tools keep only 15 digits.
    return field_is_present(seed) ? field_read_integer(seed, 0, UINT64_MAX)
                                  : read_entropy(body.document->problem) >> 16U;
}

void read_timeout(RequestContext *context, Field body) {
    context->timeout_ms =
        field_read_number_or(field_get(body, "timeout_ms"), 1, MAX_TIMEOUT_MS, context->timeout_ms);
}

relocd_status_thresholds read_thresholds(Field body, relocd_status_thresholds default_value) {
    relocd_status_thresholds thresholds = default_value;
    thresholds.min_probability =
        field_read_number_or(field_get(body, "min_probability"), MIN_LOCALIZED_PROBABILITY, 1,
                             thresholds.min_probability);
    const Field field = field_get(body, "tolerance");
    if (field_is_present(field) && field_expect_object(field, "distance angle")) {
        relocd_tolerance *tolerance = &thresholds.tolerance;
        tolerance->distance = field_read_number_or(field_get(field, "distance"), MIN_TOLERANCE,
                                                   MAX_DISTANCE_METRES, tolerance->distance);
        // Accepts pi rounded up.
        tolerance->angle = fmin(
            field_read_number_or(field_get(field, "angle"), MIN_TOLERANCE, 3.15, tolerance->angle),
            PI);
    }
    return thresholds;
}

void begin_diagnostics(RequestContext *context, uint64_t seed, bool complete) {
    json_begin_object(&context->out, "diagnostics");
    json_write_integer(&context->out, "seed", seed);
    json_write_bool(&context->out, "complete", complete);
    json_write_number(&context->out, "compute_ms",
                      round(request_get_elapsed_ms(context) * 1e3) / 1e3);
}
