#include "core/base/box.h"

size_t box_split(const Box *box, Point axis, double rotation_radius, Box children[BOX_CHILDREN]) {
    const double min_split_half = box_longest_half(box, rotation_radius) * 0.6;
    const bool is_split[3] = {box->half.x > min_split_half, box->half.y > min_split_half,
                              box->half.theta * rotation_radius > min_split_half};
    const Pose half = {is_split[0] ? box->half.x / 2 : box->half.x,
                       is_split[1] ? box->half.y / 2 : box->half.y,
                       is_split[2] ? box->half.theta / 2 : box->half.theta};
    const Point along = rotate_point((Point){half.x, 0}, axis);
    const Point across = rotate_point((Point){0, half.y}, axis);
    const Pose steps[3] = {{along.x, along.y, 0}, {across.x, across.y, 0}, {0, 0, half.theta}};

    children[0] =
        (Box){.centre = box->centre,
              .half = half,
              .log_volume = box->log_volume - (is_split[0] + is_split[1] + is_split[2]) * log(2)};
    size_t count = 1;
    for (int side = 0; side < 3; side++) {
        if (!is_split[side])
            continue;
        const Pose step = steps[side];
        for (size_t i = 0; i < count; i++) {
            const Pose centre = children[i].centre;
            children[count + i] = children[i];
            children[i].centre =
                (Pose){centre.x - step.x, centre.y - step.y, angle_wrap(centre.theta - step.theta)};
            children[count + i].centre =
                (Pose){centre.x + step.x, centre.y + step.y, angle_wrap(centre.theta + step.theta)};
        }
        count *= 2;
    }
    return count;
}
