#include "core/model/scan_model.h"

// docs/model.md describes how these were fitted.
static const ScanModel DEFAULT_SCAN_MODEL = {
    .sigma = 0.09,
    .sigma_growth = 0.045,
    .surface_weight = 2.4,
    .endpoint_weight = 0.25,
    .onset_cost = 0.94,
    .free_space_cost = 1.05,
    .crossing_cost = 0.62,
    .map_error_fraction = 0.3,
    .map_error_slope = 0.45,
    .off_map_cost = 1.5,
    .off_map_surface_fraction = 0.57,
    .off_map_object_fraction = 0.76,
};

ScanModel relocd_get_default_scan_model(void) {
    return DEFAULT_SCAN_MODEL;
}

const ScanModel *get_scan_model(const Context *context) {
    return context->scan_model ? context->scan_model : &DEFAULT_SCAN_MODEL;
}
