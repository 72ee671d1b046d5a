#include "api/schema/measurement_classes.h"

#include "api/json/write.h"

void write_measurement_classes(Buffer *out, const char *key,
                               const relocd_measurement_class *classes, size_t count) {
    static const char *const names[] = {
        [RELOCD_MEASUREMENT_NO_RETURN] = "no_return",
        [RELOCD_MEASUREMENT_EXPLAINED] = "explained",
        [RELOCD_MEASUREMENT_BLOCKED] = "blocked",
        [RELOCD_MEASUREMENT_THROUGH_WALL] = "through_wall",
        [RELOCD_MEASUREMENT_UNMAPPED] = "unmapped",
    };
    json_begin_array(out, key);
    for (size_t i = 0; i < count; i++)
        json_write_string(out, nullptr, names[classes[i]]);
    json_end_array(out);
}

void write_classification(RequestContext *context, const relocd_map *map,
                          const relocd_perception *perception, const relocd_model_config *model,
                          relocd_pose pose) {
    const size_t count = relocd_count_measurements(perception);
    relocd_measurement_class *classes = request_allocate(context, count, sizeof *classes);
    relocd_likelihood *likelihood = nullptr;
    if (!classes ||
        !problem_check(&context->problem, relocd_likelihood_create(&context->library_context, map,
                                                                   perception, model, &likelihood)))
        return;
    relocd_likelihood_classify(likelihood, pose, classes);
    relocd_likelihood_destroy(likelihood);
    write_measurement_classes(&context->out, "readings", classes, count);
}
