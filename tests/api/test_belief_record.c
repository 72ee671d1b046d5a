// The binary record of a belief. The fixtures are of the formats that deployed stores contain.
#include "api/beliefs/record.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

static uint8_t fixture[4096];
static size_t fixture_size;

// Returns the number of bytes read, or 0 on failure.
static size_t read_file(const char *path, uint8_t *data, size_t capacity) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return 0;
    const size_t size = fread(data, 1, capacity, file);
    return fclose(file) == 0 ? size : 0;
}

static int read_fixture(void **) {
    fixture_size = read_file("tests/fixtures/belief-1.bin", fixture, sizeof fixture);
    return fixture_size > 0 ? 0 : -1;
}

static StoredBelief open_fixture(void) {
    StoredBelief stored = {};
    const Bytes record = {.data = fixture, .size = fixture_size};
    assert_true(decode_belief_record(&stored, record, &(Problem){}));
    return stored;
}

static Bytes get_bytes(const Buffer *buffer) {
    return (Bytes){.data = (const uint8_t *)buffer->data, .size = buffer->size};
}

static void assert_config(const relocd_belief_config *config) {
    const relocd_motion_config *motion = &config->motion;
    assert_int_equal(config->min_particles, 3);
    assert_int_equal(config->max_particles, 300);
    assert_false(config->recovery);
    assert_int_equal(motion->type, RELOCD_MOTION_OMNIDIRECTIONAL);
    assert_close(motion->xy_per_metre, 0.125, 0);
    assert_close(motion->xy_per_radian, 0.25, 0);
    assert_close(motion->theta_per_metre, 0.375, 0);
    assert_close(motion->theta_per_radian, 0.5, 0);
    assert_close(motion->walk_xy, 0.625, 0);
    assert_close(motion->walk_theta, 0.75, 0);
    assert_int_equal(config->model.type, RELOCD_MODEL_LIKELIHOOD_FIELD);
    assert_close(config->model.sigma, 0.5, 0);
    assert_close(config->model.outlier, 0.25, 0);
    assert_true(isnan(config->model.sigma_range));
    assert_true(isnan(config->model.sigma_bearing));
    assert_int_equal(config->resampling.scheme, RELOCD_RESAMPLE_RESIDUAL);
    assert_int_equal(config->resampling.condition, RELOCD_RESAMPLE_NEVER);
    assert_close(config->thresholds.tolerance.distance, 0.75, 0);
    assert_close(config->thresholds.tolerance.angle, 0.25, 0);
    assert_close(config->thresholds.min_probability, 0.875, 0);
}

static void test_decode_fixture(void **state) {
    (void)state;
    StoredBelief stored = open_fixture();
    const relocd_belief_state *belief = relocd_belief_get_state(stored.belief);
    const relocd_particles particles = relocd_belief_get_particles(stored.belief);
    assert_config(&belief->config);
    assert_int_equal(stored.map_revision, 2);
    assert_int_equal(stored.seed, 7);
    assert_int_equal(stored.perceived_at, 0);
    assert_true(stored.idempotency_key.present);
    assert_int_equal(stored.idempotency_key.sequence, 41);
    assert_true(belief->has_odometry);
    assert_close(belief->odometry.y, 20, 0);
    assert_close(belief->odometry.theta, 0.5, 0);
    assert_int_equal(belief->summary.status, RELOCD_LOCALIZED);
    assert_int_equal(particles.count, 3);
    assert_close(particles.poses[1].x, 1.125, 0);
    assert_close(particles.poses[2].theta, -3, 0);
    assert_compare(particles.log_weights[2], ==, -INFINITY);
    stored_belief_free(&stored);
}

static void test_migration_loses_nothing(void **) {
    StoredBelief stored = open_fixture();
    Buffer encoded = {};
    encode_belief_record(&stored, &encoded);
    assert_memory_equal(encoded.data, "rBel\2", 5);
    // Both formats start with the same metadata and settings, and end with the same particles.
    assert_memory_equal(encoded.data + 5, fixture + 5, 150);
    assert_memory_equal(encoded.data + encoded.size - 250, fixture + fixture_size - 250, 250);
    StoredBelief migrated = {};
    assert_true(decode_belief_record(&migrated, get_bytes(&encoded), &(Problem){}));
    assert_config(stored_belief_get_config(&migrated));
    stored_belief_free(&migrated);
    buffer_free(&encoded);
    stored_belief_free(&stored);
}

static void test_encode_reproduces_format_2(void **) {
    static uint8_t record[16384];
    const size_t size = read_file("tests/fixtures/belief-2.bin", record, sizeof record);
    StoredBelief stored = {};
    assert_true(decode_belief_record(&stored, (Bytes){.data = record, .size = size}, &(Problem){}));
    const relocd_belief_state *state = relocd_belief_get_state(stored.belief);
    assert_close(state->components[0].pose.x, 18.6, 0.05);
    assert_close(state->window.odometer, 2, 0.1);
    assert_close(state->odometry.x, 2, 1e-9);
    assert_compare(state->window.patch_count, >, 50);
    assert_compare(state->diagnostics.reference.point_count, >, 30);
    Buffer encoded = {};
    encode_belief_record(&stored, &encoded);
    assert_int_equal(encoded.size, size);
    assert_memory_equal(encoded.data, record, size);
    buffer_free(&encoded);
    stored_belief_free(&stored);
}

static void assert_rejected(const void *bytes, size_t size, const char *code) {
    StoredBelief stored = {};
    Problem problem = {};
    assert_false(decode_belief_record(&stored, (Bytes){.data = bytes, .size = size}, &problem));
    assert_string_equal(problem.error.code, code);
    stored_belief_free(&stored);
}

static void test_reject_wrong_length_or_format(void **state) {
    (void)state;
    for (size_t size = 0; size <= fixture_size + 1; size++)
        if (size != fixture_size)
            assert_rejected(fixture, size, "damaged_record");
    assert_rejected("rBel\3", 5, "newer_record");
    assert_rejected("RMAP\2", 5, "damaged_record");
}

typedef struct {
    relocd_pose poses[3];
    double log_weights[3];
} FixtureParticles;

// Encodes values that the library would not accept in a belief.
static void write_record(const StoredBelief *stored, const relocd_belief_state *state,
                         const FixtureParticles *particles, Buffer *out) {
    encode_belief_header(stored, state, out);
    bytes_write_varint(out, 3);
    for (size_t i = 0; i < 3; i++) {
        bytes_write_double(out, particles->poses[i].x);
        bytes_write_double(out, particles->poses[i].y);
        bytes_write_double(out, particles->poses[i].theta);
    }
    for (size_t i = 0; i < 3; i++)
        bytes_write_double(out, particles->log_weights[i]);
}

static void test_reject_out_of_range_values(void **state) {
    (void)state;
    StoredBelief stored = open_fixture();
    relocd_belief_state damaged = *relocd_belief_get_state(stored.belief);
    const relocd_particles particles = relocd_belief_get_particles(stored.belief);
    FixtureParticles values;
    memcpy(values.poses, particles.poses, sizeof values.poses);
    memcpy(values.log_weights, particles.log_weights, sizeof values.log_weights);
    const struct {
        double *field, value;
    } corruptions[] = {{&values.poses[1].y, NAN},
                       {&values.poses[0].theta, 4},
                       {&values.log_weights[0], INFINITY},
                       {&damaged.config.motion.walk_xy, -1},
                       {&damaged.config.model.sigma, 0},
                       {&damaged.config.thresholds.min_probability, 0.1},
                       {&damaged.odometry.x, 1e300},
                       {&damaged.recovery.support, NAN},
                       {&damaged.window.pose.theta, 4},
                       {&damaged.diagnostics.last_delta.x, INFINITY},
                       {&damaged.summary.hypotheses[0].covariance.at[2][2], INFINITY}};
    for (size_t i = 0; i < sizeof corruptions / sizeof *corruptions; i++) {
        const double original = *corruptions[i].field;
        Buffer record = {};
        write_record(&stored, &damaged, &values, &record);
        StoredBelief intact = {};
        assert_true(decode_belief_record(&intact, get_bytes(&record), &(Problem){}));
        stored_belief_free(&intact);
        record.size = 0;
        *corruptions[i].field = corruptions[i].value;
        write_record(&stored, &damaged, &values, &record);
        assert_rejected(record.data, record.size, "damaged_record");
        buffer_free(&record);
        *corruptions[i].field = original;
    }
    stored_belief_free(&stored);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_decode_fixture),
                                       cmocka_unit_test(test_migration_loses_nothing),
                                       cmocka_unit_test(test_encode_reproduces_format_2),
                                       cmocka_unit_test(test_reject_wrong_length_or_format),
                                       cmocka_unit_test(test_reject_out_of_range_values)};
    return cmocka_run_group_tests(tests, read_fixture, nullptr);
}
