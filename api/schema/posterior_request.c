#include "api/schema/posterior_request.h"

#include "api/schema/geometry.h"
#include "api/schema/map_selection.h"
#include "api/schema/model.h"
#include "api/schema/options.h"
#include "api/schema/perception.h"
#include "api/schema/prior.h"

static void destroy_posterior(void *resource) {
    PosteriorRequest *request = resource;
    relocd_posterior_destroy(request->posterior);
}

PosteriorRequest *read_posterior_request(RequestContext *context, Field body) {
    PosteriorRequest *request = request_allocate(context, 1, sizeof *request);
    if (!request)
        return nullptr;
    relocd_posterior_config *config = &request->config;
    request->perception =
        read_perception(context, field_get(body, "perception"), (PerceptionOptions){});

    config->model = read_model(field_get(body, "model"), relocd_get_default_model_config());
    config->region = read_region(field_get(body, "region"));
    request->seed = read_seed(body);
    read_timeout(context, body);
    const MapReference map = read_map(context, field_get(body, "map"));
    request->map = map.map;
    config->priors = read_priors(context, body, &map, 1, &config->prior_count);
    return check_model(context, &config->model, request->map) &&
                   request_defer(context, destroy_posterior, request)
               ? request
               : nullptr;
}

bool create_posterior(RequestContext *context, PosteriorRequest *request) {
    return problem_check(&context->problem,
                         relocd_posterior_create(&context->library_context, request->map,
                                                 &request->perception, &request->config,
                                                 &request->posterior));
}

relocd_pose read_steps(Field body) {
    const Field steps = field_get(body, "steps");
    relocd_pose read = {0, 0, 0};
    if (field_is_present(steps) && field_expect_object(steps, "x y theta")) {
        read.x = field_read_number_or(field_get(steps, "x"), MIN_SIGMA, MAX_DISTANCE_METRES, 0);
        read.y = field_read_number_or(field_get(steps, "y"), MIN_SIGMA, MAX_DISTANCE_METRES, 0);
        read.theta =
            field_read_number_or(field_get(steps, "theta"), MIN_SIGMA, MAX_ANGLE_RADIANS, 0);
    }
    return read;
}
