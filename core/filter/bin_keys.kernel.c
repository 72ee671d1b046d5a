#include "core/filter/bin_keys.h"

#include <string.h>

// The nearest whole number to `position` + `middle`, kept between 0 and twice `middle`.
// Adding 2^52 leaves it in the low bits, which takes no conversion instruction.
static inline uint64_t index_of(double position, double middle) {
    const double shifted = clamp(position, -middle, middle) + middle + 0x1p52;
    uint64_t bits = 0;
    memcpy(&bits, &shifted, sizeof bits);
    return bits & 0xffffffffU;
}

void KERNEL(compute_bin_keys)(Pose anchor, const Pose *restrict poses, size_t count,
                              BinKeys *restrict found) {
    const double farthest = (1U << (BIN_BITS - 1U)) - 1;
    for (size_t i = 0; i < count; i++) {
        found->x[i] = poses[i].x - anchor.x;
        found->y[i] = poses[i].y - anchor.y;
        found->theta[i] = angle_wrap_branchless(poses[i].theta - anchor.theta);
        found->keys[i] = index_of(found->x[i] * (1 / BIN_SIDE_METRES), farthest) |
                         index_of(found->y[i] * (1 / BIN_SIDE_METRES), farthest) << BIN_BITS |
                         index_of(found->theta[i] * (BIN_HEADINGS / TAU), (BIN_HEADINGS - 1) / 2.0)
                             << 2U * BIN_BITS;
    }
}
