#include "core/model/region.h"

Region relocd_get_unbounded_region(void) {
    return (Region){.x = {-INFINITY, INFINITY},
                    .y = {-INFINITY, INFINITY},
                    .theta = {-PI, PI},
                    .radius = INFINITY};
}
