#include "api/schema/model.h"

#include "api/base/numeric.h"

static double read_sigma(Field model, const char *name, double default_value) {
    return field_read_number_or(field_get(model, name), MIN_SIGMA, MAX_SIGMA, default_value);
}

relocd_model_config read_model(Field field, relocd_model_config default_value) {
    relocd_model_config model = default_value;
    if (!field_is_present(field) ||
        !field_expect_object(field, "type sigma outlier sigma_range sigma_bearing"))
        return model;
    model.type = (relocd_model_type)field_read_choice_or(field_get(field, "type"),
                                                         "likelihood_field beam", (int)model.type);
    model.sigma = read_sigma(field, "sigma", model.sigma);
    model.outlier =
        field_read_number_or(field_get(field, "outlier"), 0, MAX_OUTLIER_FRACTION, model.outlier);
    model.sigma_range = read_sigma(field, "sigma_range", model.sigma_range);
    model.sigma_bearing =
        field_read_number_or(field_get(field, "sigma_bearing"), MIN_SIGMA, PI, model.sigma_bearing);
    return model;
}

bool check_model(RequestContext *context, const relocd_model_config *model, const relocd_map *map) {
    if (request_is_ok(context) && model->type == RELOCD_MODEL_BEAM &&
        !relocd_map_get_info(map).layers.grid)
        problem_raise(&context->problem, ERROR_INVALID, "/model/type",
                      "The beam model casts rays at walls, and a landmark map has none. Leave "
                      "`model/type` out, or use a grid.");
    return request_is_ok(context);
}
