// The limits on a request. docs/api.md lists the same values.
#pragma once

#include <stdckdint.h>
#include <stddef.h>

constexpr size_t MIB = 1024UL * 1024;

constexpr size_t MAX_SMALL_BODY_BYTES = 1 * MIB;
constexpr size_t MAX_UPDATE_BODY_BYTES = 16 * MIB;
constexpr size_t MAX_QUERY_BODY_BYTES = 64 * MIB; // may contain an inline map or a million poses
constexpr size_t MAX_MAP_BODY_BYTES = 256 * MIB;  // or a snapshot

// An array that holds only numbers counts as one value, however long it is.
constexpr int MAX_JSON_VALUES = 1'200'000;
constexpr int MAX_JSON_DEPTH = 32;
constexpr int MAX_YAML_BYTES = 64 * 1024;
constexpr int MAX_YAML_DEPTH = 16;
constexpr int MAX_MULTIPART_PARTS = 16;
constexpr int MAX_JPEG_SCANS = 64;
constexpr size_t MAX_JPEG_MEMORY_BYTES = 256 * MIB; // for a progressive JPEG's coefficients

constexpr size_t MAX_ID_LENGTH = 64;
constexpr size_t MAX_NAME_LENGTH = 128; // bytes of a landmark's id, or of a name in another system
constexpr size_t MAX_FILE_NAME_BYTES = 256; // with the NUL; a longer name is truncated

constexpr int MAX_MAP_CELLS = 100'000'000;
constexpr int MAX_MAP_SIDE_CELLS = 32000;
constexpr int MAX_LANDMARKS = 250'000;
constexpr int MAX_REQUEST_MAPS = 64; // in one request

constexpr int MAX_SCANS = 16;
constexpr int MAX_BEAMS = 50000; // beams in a scan, or points
constexpr int MAX_OBSERVATIONS = 1000;
constexpr int MAX_PRIORS = 256;
constexpr int MAX_PREVIOUS_STEPS = 256;

constexpr int MAX_BELIEFS = 100'000;
constexpr int MAX_PARTICLES = 1'000'000; // of one belief

constexpr int MAX_SAMPLES = 1'000'000;
constexpr int MAX_CHAINS = 10000;
constexpr int MAX_CHAIN_STEPS = 1'000'000;             // of burn-in, or between samples
constexpr int MAX_CLASSIFIED_MEASUREMENTS = 2'000'000; // in one response
constexpr int MAX_HYPOTHESES = 1000;
constexpr int MAX_TIMEOUT_MS = 120'000;
constexpr int MAX_PAGE_SIZE = 1000;
constexpr int MAX_IMAGE_SIDE_PIXELS = 6000;

// These keep squares and quotients far inside the range of a float.
constexpr double MAX_COORDINATE_METRES = 1e8;
constexpr double MAX_BEAM_RANGE_METRES = 1e3;
constexpr double MAX_DISTANCE_METRES = 1e4; // of a point or an observation
constexpr double MAX_MOUNT_OFFSET_METRES = 100.0;
constexpr double MIN_RESOLUTION_METRES = 1e-3;
constexpr double MAX_RESOLUTION_METRES = 100.0;
constexpr double MIN_SIGMA = 1e-4; // metres or radians
constexpr double MAX_SIGMA = 1e3;

constexpr double MIN_PRIOR_CONFIDENCE = 0.5;
constexpr double MAX_PRIOR_CONFIDENCE = 0.999999;

// These apply only to a scan that is deskewed.
constexpr double MAX_SWEEP_SECONDS = 10.0;
constexpr double MAX_SPEED_METRES_PER_SECOND = 100.0;
constexpr double MAX_TURN_RADIANS_PER_SECOND = 20.0;

// Shared by the schema readers and the validation of a stored belief.
constexpr double MAX_OUTLIER_FRACTION = 0.99;
constexpr double MIN_TOLERANCE = 1e-3;            // metres or radians
constexpr double MIN_LOCALIZED_PROBABILITY = 0.5; // below it, two hypotheses could both qualify

// A larger angle is assumed to be in degrees, and rejected.
constexpr double MAX_ANGLE_RADIANS = 7.0;

static inline bool is_map_size_allowed(size_t width, size_t height) {
    size_t cell_count = 0;
    return width <= MAX_MAP_SIDE_CELLS && height <= MAX_MAP_SIDE_CELLS &&
           !ckd_mul(&cell_count, width, height) && cell_count <= MAX_MAP_CELLS;
}

// A printf format and its arguments.
#define MAP_SIZE_ERROR(width, height)                                                              \
    "has %zu x %zu cells; the limit is %d cells, and %d a side. Crop the map, split it, or use a " \
    "coarser resolution",                                                                          \
        width, height, MAX_MAP_CELLS, MAX_MAP_SIDE_CELLS
