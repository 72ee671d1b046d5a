#include "core/sampler/proposal.h"

ParametricProposal make_proposal(const Density *density, const Gaussian *gaussian) {
    return (ParametricProposal){density, gaussian,
                                gaussian ? gaussian_log_peak(gaussian)
                                         : -log(box_volume(&density->root))};
}

double proposal_draw(const ParametricProposal *proposal, Random *random, Pose *pose) {
    if (!proposal->gaussian) {
        *pose = box_draw(&proposal->density->root, proposal->density->axis, random);
        return proposal->log_peak;
    }
    const Pose normals = draw_standard_normals(random);
    const Pose step = gaussian_step(proposal->gaussian, normals);
    const Pose mean = proposal->gaussian->mean;
    *pose = (Pose){mean.x + step.x, mean.y + step.y, angle_wrap(mean.theta + step.theta)};
    return fabs(step.theta) > PI ? INFINITY : proposal->log_peak - squared_norm(normals) / 2;
}

double proposal_evaluate(const ParametricProposal *proposal, Pose pose) {
    return proposal->log_peak -
           (proposal->gaussian ? square(gaussian_distance(proposal->gaussian, pose)) / 2 : 0);
}

// Distance from the mean is convex, so it is greatest at a corner.
double proposal_get_lower_bound(const ParametricProposal *proposal, const Box *box) {
    if (!proposal->gaussian)
        return proposal->log_peak;
    const double mean = proposal->gaussian->mean.theta;
    const double half_turn = PI - 1e-12;
    const bool opposite = fabs(angle_wrap(box->centre.theta - mean)) + box->half.theta > half_turn;
    const double middle = opposite ? mean : box->centre.theta;
    const double turn = opposite ? half_turn : box->half.theta;
    double lower_bound = INFINITY;
    for (unsigned corner = 0; corner < 8; corner++) {
        const Point offset = rotate_point((Point){corner & 1U ? box->half.x : -box->half.x,
                                                  corner & 2U ? box->half.y : -box->half.y},
                                          proposal->density->axis);
        const Pose pose = {box->centre.x + offset.x, box->centre.y + offset.y,
                           corner & 4U ? middle + turn : middle - turn};
        lower_bound = min_double(lower_bound, proposal_evaluate(proposal, pose));
    }
    return lower_bound;
}
