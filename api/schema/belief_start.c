#include "api/schema/belief_start.h"

#include "api/schema/geometry.h"
#include "api/schema/perception.h"

#include <float.h>
#include <math.h>

static void read_from_pose(Field field, BeliefStartRequest *initial) {
    initial->start.type = RELOCD_START_POSE;
    initial->start.pose = read_pose(field_get(field, "pose"));
    if (read_pose_covariance(field, &initial->covariance))
        initial->start.covariance = &initial->covariance;
}

// JSON has no -Infinity, so null represents the logarithm of a zero weight.
static double read_log_weight(Field item) {
    if (!field_is_present(item) || field_read_any_number(item) == -INFINITY)
        return -INFINITY;
    return field_read_number(item, -DBL_MAX, DBL_MAX);
}

// Returns nullptr if `field` is absent.
static double *read_weights(RequestContext *context, Field field, size_t count,
                            bool is_logarithmic) {
    if (!field_is_present(field) || !field_count_items(field, count, count))
        return nullptr;
    double *weights = request_allocate(context, count, sizeof *weights);
    Field item = field_get_first(field);
    for (size_t i = 0; weights && i < count; i++, item = field_get_next(item))
        weights[i] = is_logarithmic ? read_log_weight(item) : field_read_number(item, 0, DBL_MAX);
    return weights;
}

static void read_from_particles(RequestContext *context, Field field, BeliefStartRequest *initial) {
    const Field rows = field_get(field, "particles");
    const size_t count = field_count_items(rows, 1, MAX_PARTICLES);
    relocd_pose *poses = request_allocate(context, count, sizeof *poses);
    Field row = field_get_first(rows);
    for (size_t i = 0; poses && i < count; i++, row = field_get_next(row))
        poses[i] = read_pose(row);

    Field given = field_get(field, "weights");
    const bool is_logarithmic = field_is_present(field_get(field, "log_weights"));
    if (is_logarithmic)
        field_select_one(field, "weights log_weights", &given);
    double *weights = read_weights(context, given, count, is_logarithmic);
    double *log_weights =
        is_logarithmic ? weights : request_allocate(context, count, sizeof *log_weights);
    if (!request_is_ok(context))
        return;
    initial->start.type = RELOCD_START_PARTICLES;
    initial->start.particles = (relocd_particles){poses, log_weights, count};
    const bool has_weight =
        is_logarithmic ? !relocd_validate_particles(&initial->start.particles)
                       : relocd_compute_log_weights(weights, count, log_weights) == RELOCD_OK;
    if (!has_weight)
        field_fail(given, "leaves every particle without weight; give one a weight above 0");
}

static void require_companion(Field object, const char *name, const char *companion) {
    const Field member = field_get(object, name);
    if (field_is_present(member) && !field_is_present(field_get(object, companion)))
        field_fail(member, "goes only with `%s`; give that too, or leave this out", companion);
}

void read_belief_start(RequestContext *context, Field field, BeliefStartRequest *initial) {
    enum { POSE, PARTICLES };
    initial->start =
        (relocd_belief_start){.type = RELOCD_START_REGION, .region = relocd_get_unbounded_region()};
    if (!field_is_present(field))
        return;
    field_expect_object(field, "pose covariance region perception particles weights log_weights");
    require_companion(field, "covariance", "pose");
    require_companion(field, "weights", "particles");
    require_companion(field, "log_weights", "particles");
    const bool has_perception = field_is_present(field_get(field, "perception"));
    Field member = field;
    const int kind = field_select_one(
        field, has_perception ? "pose particles perception" : "pose particles region perception",
        &member);
    if (kind == POSE)
        read_from_pose(field, initial);
    else if (kind == PARTICLES)
        read_from_particles(context, field, initial);
    else
        initial->start.region = read_region(field_get(field, "region"));
    if (!has_perception)
        return;
    initial->perception =
        read_perception(context, field_get(field, "perception"), (PerceptionOptions){});
    initial->start.type = RELOCD_START_PERCEPTION;
    initial->start.perception = &initial->perception;
}
