#include "core/model/perception.h"

ModelConfig relocd_get_default_model_config(void) {
    return (ModelConfig){.sigma = NAN, .outlier = NAN, .sigma_range = NAN, .sigma_bearing = NAN};
}

size_t relocd_count_measurements(const Perception *perception) {
    size_t count = perception->point_count + perception->observation_count;
    for (size_t i = 0; i < perception->scan_count; i++)
        count += perception->scans[i].range_count;
    return count;
}
