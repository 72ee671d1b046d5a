#include "core/base/gaussian.h"

bool gaussian_init(Gaussian *gaussian, Pose mean, const Covariance *covariance) {
    *gaussian = (Gaussian){.mean = mean};
    double (*root)[3] = gaussian->root;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column <= row; column++) {
            double remainder = covariance->at[row][column];
            for (int k = 0; k < column; k++)
                remainder -= root[row][k] * root[column][k];
            if (row == column && !(remainder > 0))
                return false;
            root[row][column] = row == column ? sqrt(remainder) : remainder / root[column][column];
        }
    }
    return true;
}

static double compute_mahalanobis_distance(const Gaussian *gaussian, Pose offset) {
    return sqrt(squared_norm(gaussian_whiten_offset(gaussian, offset)));
}

double gaussian_distance(const Gaussian *gaussian, Pose pose) {
    return compute_mahalanobis_distance(gaussian, pose_offset(gaussian->mean, pose));
}

double gaussian_min_distance(const Gaussian *gaussian, Pose centre, Pose half) {
    const Pose offset = pose_offset(gaussian->mean, centre);
    const double gaps[3] = {fabs(offset.x) - half.x, fabs(offset.y) - half.y,
                            fabs(offset.theta) - half.theta};
    double min_distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = gaussian->root[axis];
        min_distance = max_double(
            min_distance, gaps[axis] / sqrt(square(row[0]) + square(row[1]) + square(row[2])));
    }
    // The triangle inequality is tighter for small boxes, but fails where the heading wraps.
    if (fabs(offset.theta) + half.theta >= PI)
        return min_distance;
    return max_double(min_distance,
                      compute_mahalanobis_distance(gaussian, offset) -
                          compute_mahalanobis_distance(gaussian, (Pose){half.x, 0, 0}) -
                          compute_mahalanobis_distance(gaussian, (Pose){0, half.y, 0}) -
                          compute_mahalanobis_distance(gaussian, (Pose){0, 0, half.theta}));
}

double gaussian_log_peak(const Gaussian *gaussian) {
    const double (*root)[3] = gaussian->root;
    return -1.5 * log(TAU) - log(root[0][0]) - log(root[1][1]) - log(root[2][2]);
}

Pose gaussian_draw(const Gaussian *gaussian, Random *random) {
    const Pose step = gaussian_step(gaussian, draw_standard_normals(random));
    const Pose mean = gaussian->mean;
    return (Pose){mean.x + step.x, mean.y + step.y, angle_wrap(mean.theta + step.theta)};
}

Covariance gaussian_get_covariance(const Gaussian *gaussian) {
    Covariance covariance = {};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++)
                covariance.at[row][column] += gaussian->root[row][k] * gaussian->root[column][k];
    return covariance;
}

Covariance gaussian_information(const Gaussian *gaussian) {
    const Covariance covariance = gaussian_get_covariance(gaussian);
    return covariance_inverse(&covariance);
}

Covariance covariance_inverse(const Covariance *matrix) {
    const double (*at)[3] = matrix->at;
    Covariance inverse;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            const double *next = at[(row + 1) % 3];
            const double *last = at[(row + 2) % 3];
            inverse.at[row][column] = next[(column + 1) % 3] * last[(column + 2) % 3] -
                                      next[(column + 2) % 3] * last[(column + 1) % 3];
        }
    }
    const double determinant =
        at[0][0] * inverse.at[0][0] + at[0][1] * inverse.at[0][1] + at[0][2] * inverse.at[0][2];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inverse.at[row][column] /= determinant;
    return inverse;
}
