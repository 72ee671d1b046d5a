#include <mrpt/bayes/CParticleFilter.h>
#include <mrpt/maps/COccupancyGridMap2D.h>
#include <mrpt/obs/CActionCollection.h>
#include <mrpt/obs/CActionRobotMovement2D.h>
#include <mrpt/obs/CObservation2DRangeScan.h>
#include <mrpt/obs/CSensoryFrame.h>
#include <mrpt/random.h>
#include <mrpt/slam/CMonteCarloLocalization2D.h>

extern "C" {
#include "tests/bench/mrpt_filter.h"
}

using mrpt::maps::COccupancyGridMap2D;

struct MrptFilter {
    mrpt::slam::CMonteCarloLocalization2D belief;
    mrpt::bayes::CParticleFilter filter;
    mrpt::obs::CActionRobotMovement2D::TMotionModelOptions motion;
};

static COccupancyGridMap2D::Ptr map_of(const Grid *grid) {
    const double side = grid->resolution;
    auto map =
        COccupancyGridMap2D::Create(grid->origin.x, grid->origin.x + grid->width * side,
                                    grid->origin.y, grid->origin.y + grid->height * side, side);
    static const float CHANCE_FREE[RELOCD_CELL_STATE_COUNT] = {0.5F, 1, 0};
    const uint8_t *cell = grid->cells;
    for (int y = 0; y < grid->height; y++)
        for (int x = 0; x < grid->width; x++)
            map->setCell(x, y, CHANCE_FREE[*cell++]);
    map->likelihoodOptions.likelihoodMethod = COccupancyGridMap2D::lmLikelihoodField_Thrun;
    map->likelihoodOptions.LF_stdHit = 0.1F;
    map->likelihoodOptions.LF_decimation = 1;
    return map;
}

MrptFilter *mrpt_filter_create(const Grid *grid, Pose start, size_t particles) {
    mrpt::random::getRandomGenerator().randomize(1);
    auto *peer = new MrptFilter;
    peer->belief.options.metricMap = map_of(grid);
    peer->belief.resetDeterministic({start.x, start.y, start.theta}, particles);
    peer->filter.m_options.resamplingMethod = mrpt::bayes::CParticleFilter::prSystematic;
    peer->filter.m_options.BETA = 2; // above 1, so that every update resamples
    peer->motion.modelSelection = mrpt::obs::CActionRobotMovement2D::mmGaussian;
    peer->motion.gaussianModel.minStdXY = 0.1F;
    peer->motion.gaussianModel.minStdPHI = static_cast<float>(4 * PI / 180);
    return peer;
}

void mrpt_filter_destroy(MrptFilter *filter) {
    delete filter;
}

Pose mrpt_filter_update(MrptFilter *filter, Pose delta, const Scan *scan) {
    mrpt::obs::CActionRobotMovement2D move;
    move.computeFromOdometry({delta.x, delta.y, delta.theta}, filter->motion);
    mrpt::obs::CActionCollection actions;
    actions.insert(move);

    auto observation = mrpt::obs::CObservation2DRangeScan::Create();
    observation->aperture = static_cast<float>(-2 * scan->angle_min);
    observation->resizeScan(scan->range_count);
    for (size_t i = 0; i < scan->range_count; i++) {
        const bool returned = !std::isnan(scan->ranges[i]);
        observation->setScanRange(i, returned ? static_cast<float>(scan->ranges[i]) : 0);
        observation->setScanRangeValidity(i, returned);
    }
    mrpt::obs::CSensoryFrame frame;
    frame.insert(observation);

    filter->filter.executeOn(filter->belief, &actions, &frame);
    const auto [covariance, mean] = filter->belief.getCovarianceAndMean();
    return {mean.x(), mean.y(), mean.phi()};
}
