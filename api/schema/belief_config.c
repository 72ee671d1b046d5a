#include "api/schema/belief_config.h"

#include "api/base/text.h"
#include "api/json/write.h"
#include "api/schema/model.h"
#include "api/schema/options.h"

#include <math.h>
#include <sys/param.h>

// In the order of the library's enums.
constexpr char MOTIONS[] = "differential omnidirectional none";
constexpr char SCHEMES[] = "systematic stratified residual multinomial";
constexpr char CONDITIONS[] = "never always below_count below_share";

static void read_particle_counts(Field field, relocd_belief_config *config) {
    if (!field_is_present(field))
        return;
    if (field_get_kind(field) != FIELD_OBJECT) {
        config->min_particles = config->max_particles = field_read_integer(field, 1, MAX_PARTICLES);
        return;
    }
    field_expect_object(field, "min max");
    // The default of an absent bound is clamped to the bound that is given.
    const size_t min_count = field_read_integer_or(field_get(field, "min"), 1, MAX_PARTICLES, 0);
    config->max_particles =
        field_read_integer_or(field_get(field, "max"), MAX(min_count, 1), MAX_PARTICLES,
                              MAX(min_count, config->max_particles));
    config->min_particles =
        min_count ? min_count : MIN(config->min_particles, config->max_particles);
}

static void read_deviation(Field motion, const char *name, double *deviation) {
    *deviation = field_read_number_or(field_get(motion, name), 0, MAX_SIGMA, *deviation);
}

static void read_motion(Field field, relocd_motion_config *motion) {
    if (!field_is_present(field) ||
        !field_expect_object(field,
                             "type xy_per_metre xy_per_radian theta_per_metre theta_per_radian "
                             "walk_xy walk_theta"))
        return;
    motion->type = (relocd_motion_type)field_read_choice_or(field_get(field, "type"), MOTIONS,
                                                            (int)motion->type);
    read_deviation(field, "xy_per_metre", &motion->xy_per_metre);
    read_deviation(field, "xy_per_radian", &motion->xy_per_radian);
    read_deviation(field, "theta_per_metre", &motion->theta_per_metre);
    read_deviation(field, "theta_per_radian", &motion->theta_per_radian);
    read_deviation(field, "walk_xy", &motion->walk_xy);
    read_deviation(field, "walk_theta", &motion->walk_theta);
}

static bool has_threshold(const relocd_resampling_config *resampling) {
    return resampling->condition == RELOCD_RESAMPLE_BELOW_COUNT ||
           resampling->condition == RELOCD_RESAMPLE_BELOW_FRACTION;
}

static void read_resampling(Field field, relocd_resampling_config *resampling) {
    if (!field_is_present(field) || !field_expect_object(field, "scheme when threshold"))
        return;
    resampling->scheme = (relocd_resampling_scheme)field_read_choice_or(
        field_get(field, "scheme"), SCHEMES, (int)resampling->scheme);
    resampling->condition = (relocd_resampling_condition)field_read_choice_or(
        field_get(field, "when"), CONDITIONS, (int)resampling->condition);
    const Field threshold = field_get(field, "threshold");
    if (field_is_present(threshold) && !has_threshold(resampling))
        field_fail(threshold, "has no use with this `when`; leave it out");
    if (field_is_present(threshold) || resampling->condition == RELOCD_RESAMPLE_BELOW_COUNT)
        resampling->threshold = field_read_number(threshold, 0, MAX_PARTICLES);
    if (relocd_validate_resampling_config(resampling))
        field_fail(threshold, "must be above 0, and at most 1 unless `when` is below_count");
}

relocd_belief_config read_belief_config(Field body) {
    relocd_belief_config config = relocd_get_default_belief_config();
    read_particle_counts(field_get(body, "particles"), &config);
    read_motion(field_get(body, "motion"), &config.motion);
    config.model = read_model(field_get(body, "model"), config.model);
    read_resampling(field_get(body, "resample"), &config.resampling);
    config.thresholds = read_thresholds(body, config.thresholds);
    config.recovery = field_read_bool_or(field_get(body, "recovery"), config.recovery);
    return config;
}

static void write_word(Buffer *out, const char *key, const char *words, unsigned index) {
    char word[WORD_CAPACITY];
    json_write_string(out, key, text_copy_word(words, (int)index, word));
}

static void write_motion(Buffer *out, const relocd_motion_config *motion) {
    json_begin_object(out, "motion");
    write_word(out, "type", MOTIONS, motion->type);
    json_write_exact(out, "xy_per_metre", motion->xy_per_metre);
    json_write_exact(out, "xy_per_radian", motion->xy_per_radian);
    json_write_exact(out, "theta_per_metre", motion->theta_per_metre);
    json_write_exact(out, "theta_per_radian", motion->theta_per_radian);
    json_write_exact(out, "walk_xy", motion->walk_xy);
    json_write_exact(out, "walk_theta", motion->walk_theta);
    json_end_object(out);
}

static void write_if_set(Buffer *out, const char *key, double value) {
    if (!isnan(value))
        json_write_exact(out, key, value);
}

static void write_model(Buffer *out, const relocd_model_config *model) {
    json_begin_object(out, "model");
    if (model->type == RELOCD_MODEL_BEAM)
        json_write_string(out, "type", "beam");
    write_if_set(out, "sigma", model->sigma);
    write_if_set(out, "outlier", model->outlier);
    write_if_set(out, "sigma_range", model->sigma_range);
    write_if_set(out, "sigma_bearing", model->sigma_bearing);
    json_end_object(out);
}

static void write_resampling(Buffer *out, const relocd_resampling_config *resampling) {
    json_begin_object(out, "resample");
    write_word(out, "scheme", SCHEMES, resampling->scheme);
    write_word(out, "when", CONDITIONS, resampling->condition);
    if (has_threshold(resampling))
        json_write_exact(out, "threshold", resampling->threshold);
    json_end_object(out);
}

void write_belief_config(Buffer *out, const relocd_belief_config *config) {
    json_begin_object(out, "particles");
    json_write_integer(out, "min", config->min_particles);
    json_write_integer(out, "max", config->max_particles);
    json_end_object(out);
    write_motion(out, &config->motion);
    write_model(out, &config->model);
    write_resampling(out, &config->resampling);
    json_begin_object(out, "tolerance");
    json_write_exact(out, "distance", config->thresholds.tolerance.distance);
    json_write_exact(out, "angle", config->thresholds.tolerance.angle);
    json_end_object(out);
    json_write_exact(out, "min_probability", config->thresholds.min_probability);
    json_write_bool(out, "recovery", config->recovery);
}
