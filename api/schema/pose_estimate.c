#include "api/schema/pose_estimate.h"

#include "api/base/numeric.h"
#include "api/json/write.h"

const char *get_status_name(relocd_localization_status localization_status) {
    static const char *const names[] = {
        [RELOCD_LOCALIZED] = "localized", [RELOCD_AMBIGUOUS] = "ambiguous", [RELOCD_LOST] = "lost"};
    return names[localization_status];
}

// Clamps `fraction`, because a sum of weights can exceed 1 by a rounding error.
static void write_fraction(Buffer *out, const char *key, double fraction) {
    json_write_number(out, key, isnan(fraction) ? fraction : clamp(fraction, 0, 1));
}

static void write_hypothesis_pose(Buffer *out, const relocd_hypothesis *hypothesis,
                                  const MapReference *maps) {
    json_write_string(out, "map", maps[hypothesis->map_index].id);
    json_write_pose(out, "pose", hypothesis->pose);
    json_write_covariance(out, "covariance", &hypothesis->covariance);
}

void write_pose_estimate(Buffer *out, const PoseEstimate *estimate) {
    const relocd_hypothesis *best = estimate->best;
    json_write_string(out, "status", get_status_name(estimate->localization_status));
    if (best) {
        write_hypothesis_pose(out, best, estimate->maps);
    } else {
        json_write_null(out, "map");
        json_write_null(out, "pose");
        json_write_null(out, "covariance");
    }
    if (best && estimate->maps[best->map_index].id)
        json_write_integer(out, "map_revision", (uint64_t)estimate->maps[best->map_index].revision);
    else
        json_write_null(out, "map_revision");
    write_fraction(out, "probability", estimate->probability);
    write_fraction(out, "off_map_probability", estimate->off_map_probability);
    const double first_inlier_fraction =
        estimate->hypothesis_count > 0 ? estimate->hypotheses[0].inlier_fraction : 0;
    write_fraction(out, "fit", best ? best->inlier_fraction : first_inlier_fraction);

    json_begin_array(out, "hypotheses");
    for (size_t i = 0; i < estimate->hypothesis_count; i++) {
        const relocd_hypothesis *hypothesis = &estimate->hypotheses[i];
        json_begin_object(out, nullptr);
        write_hypothesis_pose(out, hypothesis, estimate->maps);
        write_fraction(out, "probability", hypothesis->probability);
        write_fraction(out, "fit", hypothesis->inlier_fraction);
        json_end_object(out);
    }
    json_end_array(out);
}
