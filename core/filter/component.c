#include "core/filter/component.h"

#include "core/base/moments.h"
#include "core/base/vector_math.h"

#include <string.h>

constexpr int DIMENSION = RELOCD_COMPONENT_DIMENSION;
enum { AXIS_X, AXIS_Y, AXIS_THETA, AXIS_SCALE, AXIS_DRIFT };

// The calibration's prior standard deviations, relative to the motion noise of one metre.
constexpr double SCALE_SIGMA_RATIO = 0.7;
constexpr double DRIFT_SIGMA_RATIO = 0.6;
// The calibration is a random walk that covers its prior in this distance.
constexpr double CALIBRATION_LENGTH_METRES = 400;
constexpr double MAX_SCALE_ERROR = 0.25;
constexpr double MAX_DRIFT_RADIANS_PER_METRE = 0.25;
constexpr double MAX_SIGMA_METRES = 1e7;
// Keeps the covariance invertible, in square metres or radians.
constexpr double MIN_VARIANCE = 1e-14;

typedef struct {
    double at[DIMENSION][DIMENSION];
} Matrix;

static Matrix make_identity(void) {
    Matrix identity = {};
    for (int axis = 0; axis < DIMENSION; axis++)
        identity.at[axis][axis] = 1;
    return identity;
}

static Matrix embed_covariance(const Covariance *covariance) {
    Matrix matrix = {};
    for (int row = 0; row < 3; row++)
        memcpy(matrix.at[row], covariance->at[row], sizeof covariance->at[row]);
    return matrix;
}

// Returns jacobian * covariance * jacobian', exactly symmetric.
static Matrix propagate_covariance(const Matrix *jacobian, const Matrix *covariance) {
    Matrix half = {};
    for (int row = 0; row < DIMENSION; row++)
        for (int k = 0; k < DIMENSION; k++)
            for (int column = 0; column < DIMENSION; column++)
                half.at[row][column] += jacobian->at[row][k] * covariance->at[k][column];
    Matrix result = {};
    for (int row = 0; row < DIMENSION; row++) {
        for (int column = 0; column <= row; column++) {
            for (int k = 0; k < DIMENSION; k++)
                result.at[row][column] += half.at[row][k] * jacobian->at[column][k];
            result.at[column][row] = result.at[row][column];
        }
    }
    return result;
}

static void propagate_component(Component *component, const Matrix *jacobian) {
    Matrix covariance;
    memcpy(covariance.at, component->covariance, sizeof covariance.at);
    covariance = propagate_covariance(jacobian, &covariance);
    memcpy(component->covariance, covariance.at, sizeof covariance.at);
}

static void add_covariance(Component *component, double factor, const Matrix *matrix) {
    for (int row = 0; row < DIMENSION; row++)
        for (int column = 0; column < DIMENSION; column++)
            component->covariance[row][column] += factor * matrix->at[row][column];
}

static Matrix make_rotation(double angle) {
    const Point direction = compute_direction(angle);
    Matrix rotation = make_identity();
    rotation.at[AXIS_X][AXIS_X] = rotation.at[AXIS_Y][AXIS_Y] = direction.x;
    rotation.at[AXIS_X][AXIS_Y] = -direction.y;
    rotation.at[AXIS_Y][AXIS_X] = direction.y;
    return rotation;
}

static void add_calibration_variance(Component *component, const MotionConfig *motion,
                                     double prior_fraction) {
    component->covariance[AXIS_SCALE][AXIS_SCALE] +=
        prior_fraction * square(SCALE_SIGMA_RATIO * motion->xy_per_metre);
    component->covariance[AXIS_DRIFT][AXIS_DRIFT] +=
        prior_fraction * square(DRIFT_SIGMA_RATIO * motion->theta_per_metre);
}

Component component_create(const MotionConfig *motion, const Gaussian *pose) {
    Component component = {.pose = pose->mean};
    const Covariance covariance = gaussian_get_covariance(pose);
    const Matrix embedded = embed_covariance(&covariance);
    add_covariance(&component, 1, &embedded);
    add_calibration_variance(&component, motion, 1);
    return component;
}

Covariance component_get_covariance(const Component *component) {
    Covariance covariance;
    for (int row = 0; row < 3; row++)
        memcpy(covariance.at[row], component->covariance[row], sizeof covariance.at[row]);
    return covariance;
}

Gaussian component_get_gaussian(const Component *component) {
    Covariance covariance = component_get_covariance(component);
    Gaussian diagonal = {.mean = component->pose};
    for (int axis = 0; axis < 3; axis++) {
        covariance.at[axis][axis] = fabs(covariance.at[axis][axis]) + MIN_VARIANCE;
        diagonal.root[axis][axis] = sqrt(covariance.at[axis][axis]);
    }
    Gaussian gaussian;
    return gaussian_init_semidefinite(&gaussian, component->pose, &covariance) ? gaussian
                                                                               : diagonal;
}

Gaussian component_calibrate_step(const Component *component, Gaussian step) {
    const double scale = 1 + component->scale_error;
    const double turn = component->heading_drift * step.mean.x;
    const Point chord = rotate_point((Point){scale * step.mean.x, scale * step.mean.y},
                                     compute_direction(turn / 2));
    step.mean = (Pose){chord.x, chord.y, step.mean.theta + turn};
    return step;
}

void component_predict(Component *component, const MotionConfig *motion, const Gaussian *step) {
    const Pose before = component->pose;
    component->pose = pose_compose(before, component_calibrate_step(component, *step).mean);
    const Point moved = {component->pose.x - before.x, component->pose.y - before.y};
    const double forward = step->mean.x;
    Matrix jacobian = make_identity();
    jacobian.at[AXIS_X][AXIS_THETA] = -moved.y;
    jacobian.at[AXIS_Y][AXIS_THETA] = moved.x;
    jacobian.at[AXIS_X][AXIS_SCALE] = moved.x / (1 + component->scale_error);
    jacobian.at[AXIS_Y][AXIS_SCALE] = moved.y / (1 + component->scale_error);
    jacobian.at[AXIS_X][AXIS_DRIFT] = -moved.y * forward / 2;
    jacobian.at[AXIS_Y][AXIS_DRIFT] = moved.x * forward / 2;
    jacobian.at[AXIS_THETA][AXIS_DRIFT] = forward;
    propagate_component(component, &jacobian);

    const Covariance step_covariance = gaussian_get_covariance(step);
    const Matrix local_noise = embed_covariance(&step_covariance);
    const Matrix rotation = make_rotation(before.theta);
    const Matrix noise = propagate_covariance(&rotation, &local_noise);
    add_covariance(component, 1, &noise);
    add_calibration_variance(component, motion,
                             min_double(hypot(moved.x, moved.y) / CALIBRATION_LENGTH_METRES, 1));

    // A heading is never less certain than a uniform one, nor a position than any on a map.
    for (int axis = AXIS_X; axis <= AXIS_THETA; axis++) {
        const double max_sigma = axis == AXIS_THETA ? PI : MAX_SIGMA_METRES;
        if (component->covariance[axis][axis] <= square(max_sigma))
            continue;
        Matrix shrinkage = make_identity();
        shrinkage.at[axis][axis] = max_sigma / sqrt(component->covariance[axis][axis]);
        propagate_component(component, &shrinkage);
    }
}

// Returns the regression of the whole state on the pose, in the first three columns.
static Matrix compute_regression(const Component *component, const Gaussian *prior) {
    const Covariance information = gaussian_information(prior);
    Matrix regression = make_identity();
    for (int row = AXIS_SCALE; row < DIMENSION; row++) {
        regression.at[row][row] = 0;
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++)
                regression.at[row][column] +=
                    component->covariance[row][k] * information.at[k][column];
    }
    return regression;
}

static void multiply_vector(const Matrix *matrix, const double vector[DIMENSION],
                            double product[DIMENSION]) {
    for (int row = 0; row < DIMENSION; row++) {
        product[row] = 0;
        for (int k = 0; k < DIMENSION; k++)
            product[row] += matrix->at[row][k] * vector[k];
    }
}

void component_condition(Component *component, const Gaussian *posterior, Point unobserved,
                         double gain) {
    const Gaussian prior = component_get_gaussian(component);
    const Matrix regression = compute_regression(component, &prior);
    // Projects onto the part of the state that is not updated.
    const Matrix projection = {
        {{unobserved.x * unobserved.x, unobserved.x * unobserved.y},
         {unobserved.x * unobserved.y, unobserved.y * unobserved.y},
         [AXIS_SCALE] = {[AXIS_SCALE] = square(unobserved.x) + square(unobserved.y)}}};

    const Pose offset = pose_offset(prior.mean, posterior->mean);
    double shift[DIMENSION];
    double ignored[DIMENSION];
    multiply_vector(&regression,
                    (double[DIMENSION]){gain * offset.x, gain * offset.y, gain * offset.theta},
                    shift);
    multiply_vector(&projection, shift, ignored);
    component->pose = (Pose){prior.mean.x + shift[AXIS_X] - ignored[AXIS_X],
                             prior.mean.y + shift[AXIS_Y] - ignored[AXIS_Y],
                             angle_wrap(prior.mean.theta + shift[AXIS_THETA])};
    component->scale_error = clamp(component->scale_error + shift[AXIS_SCALE] - ignored[AXIS_SCALE],
                                   -MAX_SCALE_ERROR, MAX_SCALE_ERROR);
    component->heading_drift = clamp(component->heading_drift + shift[AXIS_DRIFT],
                                     -MAX_DRIFT_RADIANS_PER_METRE, MAX_DRIFT_RADIANS_PER_METRE);

    Covariance pose_decrease = component_get_covariance(component);
    const Covariance remaining = gaussian_get_covariance(posterior);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            pose_decrease.at[row][column] -= remaining.at[row][column];
    const Matrix embedded = embed_covariance(&pose_decrease);
    const Matrix decrease = propagate_covariance(&regression, &embedded);
    const Matrix retained = propagate_covariance(&projection, &decrease);
    add_covariance(component, -gain, &decrease);
    add_covariance(component, gain, &retained);
}

void component_transform(Component *component, Pose transform) {
    const Matrix rotation = make_rotation(angle_wrap(transform.theta));
    component->pose = pose_compose(transform, component->pose);
    propagate_component(component, &rotation);
}
