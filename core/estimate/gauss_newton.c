#include "core/estimate/gauss_newton.h"

constexpr int MAX_STEPS = 12;

// Iteration ends when the predicted decrease is below this.
constexpr double CONVERGENCE_NATS = 1e-3;

static NormalEquations add_prior(NormalEquations equations, const Gaussian *prior,
                                 const Covariance *prior_information, Pose pose) {
    const double offset[3] = {pose.x - prior->mean.x, pose.y - prior->mean.y,
                              angle_wrap(pose.theta - prior->mean.theta)};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            equations.cost += offset[row] * prior_information->at[row][column] * offset[column] / 2;
            equations.gradient[row] += prior_information->at[row][column] * offset[column];
            equations.information.at[row][column] += prior_information->at[row][column];
        }
    }
    return equations;
}

Gaussian minimize_cost(Linearizer linearize, const void *user_data, const Gaussian *prior,
                       Pose start) {
    const Covariance prior_information = gaussian_information(prior);
    Gaussian peak = *prior;
    NormalEquations current =
        add_prior(linearize(user_data, start), prior, &prior_information, start);
    double step_length = 1;
    for (int i = 0; i < MAX_STEPS; i++) {
        const Covariance covariance = covariance_inverse(&current.information);
        Gaussian laplace;
        if (!gaussian_init(&laplace, start, &covariance))
            break;
        peak = laplace;
        double step[3] = {0, 0, 0};
        double predicted_decrease = 0;
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 3; column++)
                step[row] -= step_length * covariance.at[row][column] * current.gradient[column];
            predicted_decrease -= step[row] * current.gradient[row] / 2;
        }
        if (predicted_decrease < CONVERGENCE_NATS)
            break;
        const Pose next = {start.x + step[0], start.y + step[1], angle_wrap(start.theta + step[2])};
        const NormalEquations candidate =
            add_prior(linearize(user_data, next), prior, &prior_information, next);
        if (candidate.cost < current.cost) {
            current = candidate;
            start = next;
        } else {
            step_length /= 3;
        }
    }
    peak.mean = start;
    return peak;
}

typedef struct {
    const Likelihood *likelihood;
    size_t measurement_count;
} LikelihoodCost;

static NormalEquations linearize_likelihood(const void *user_data, Pose pose) {
    const LikelihoodCost *cost = user_data;
    return likelihood_linearize(cost->likelihood, pose, cost->measurement_count);
}

Gaussian refine_pose(const Likelihood *likelihood, const Gaussian *prior, Pose start,
                     size_t measurement_count) {
    return minimize_cost(linearize_likelihood, &(LikelihoodCost){likelihood, measurement_count},
                         prior, start);
}
