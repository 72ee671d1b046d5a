// A record is "rBel", a format byte, the fields in the order of serialize_header, and the
// particles. Any change needs a new FORMAT_VERSION, and a reader for the old one.
#include "api/beliefs/record.h"

#include "api/beliefs/filter_state.h"

#include <stdlib.h>
#include <string.h>

constexpr char MAGIC[4] = {'r', 'B', 'e', 'l'};
constexpr int FORMAT_VERSION = 2;

static_assert(RELOCD_MODEL_LIKELIHOOD_FIELD == 0 && RELOCD_MODEL_BEAM == 1,
              "records store these values");
static_assert(sizeof(relocd_pose) == sizeof(double[3]), "poses are carried as rows of doubles");

static void serialize_motion(Serializer serializer, relocd_motion_config *motion) {
    motion->type = (relocd_motion_type)serialize_integer(serializer, motion->type,
                                                         RELOCD_MOTION_TYPE_COUNT - 1);
    SERIALIZE(motion->xy_per_metre);
    SERIALIZE(motion->xy_per_radian);
    SERIALIZE(motion->theta_per_metre);
    SERIALIZE(motion->theta_per_radian);
    SERIALIZE(motion->walk_xy);
    SERIALIZE(motion->walk_theta);
}

static void serialize_model(Serializer serializer, relocd_model_config *model) {
    model->type = (relocd_model_type)serialize_integer(serializer, model->type, RELOCD_MODEL_BEAM);
    SERIALIZE(model->sigma);
    SERIALIZE(model->outlier);
    SERIALIZE(model->sigma_range);
    SERIALIZE(model->sigma_bearing);
}

static void serialize_config(Serializer serializer, relocd_belief_config *config) {
    config->min_particles = serialize_integer(serializer, config->min_particles, MAX_PARTICLES);
    config->max_particles = serialize_integer(serializer, config->max_particles, MAX_PARTICLES);
    serialize_motion(serializer, &config->motion);
    serialize_model(serializer, &config->model);
    relocd_resampling_config *resampling = &config->resampling;
    resampling->scheme = (relocd_resampling_scheme)serialize_integer(
        serializer, resampling->scheme, RELOCD_RESAMPLE_SCHEME_COUNT - 1);
    resampling->condition = (relocd_resampling_condition)serialize_integer(
        serializer, resampling->condition, RELOCD_RESAMPLE_CONDITION_COUNT - 1);
    SERIALIZE(resampling->threshold);
    SERIALIZE(config->thresholds.tolerance.distance);
    SERIALIZE(config->thresholds.tolerance.angle);
    SERIALIZE(config->thresholds.min_probability);
    config->recovery = serialize_flag(serializer, config->recovery);
}

static void serialize_summary(Serializer serializer, relocd_belief_summary *summary) {
    summary->status =
        (relocd_localization_status)serialize_integer(serializer, summary->status, RELOCD_LOST);
    SERIALIZE(summary->off_map_probability);
    SERIALIZE(summary->effective_sample_size);
    summary->hypothesis_count =
        serialize_integer(serializer, summary->hypothesis_count, RELOCD_BELIEF_MAX_HYPOTHESES);
    for (size_t i = 0; i < summary->hypothesis_count; i++) {
        relocd_hypothesis *hypothesis = &summary->hypotheses[i];
        SERIALIZE(hypothesis->pose);
        SERIALIZE(hypothesis->covariance);
        SERIALIZE(hypothesis->probability);
        SERIALIZE(hypothesis->inlier_fraction);
    }
}

static void serialize_header(Serializer serializer, uint64_t format, StoredBelief *stored,
                             relocd_belief_state *state) {
    stored->map_revision =
        (int64_t)serialize_integer(serializer, (uint64_t)stored->map_revision, INT64_MAX);
    SERIALIZE(stored->seed);
    SERIALIZE(stored->updated_at);
    SERIALIZE(stored->perceived_at);
    stored->idempotency_key.present = serialize_flag(serializer, stored->idempotency_key.present);
    SERIALIZE(stored->idempotency_key.sequence);
    SERIALIZE(stored->idempotency_key.digest);
    serialize_config(serializer, &state->config);
    SERIALIZE(state->random_state);
    state->has_odometry = serialize_flag(serializer, state->has_odometry);
    SERIALIZE(state->odometry);
    if (format == 1) {
        migrate_filter_state(serializer.in, state);
    } else {
        serialize_filter_state(serializer, state);
        state->summary.alerts =
            (uint32_t)serialize_integer(serializer, state->summary.alerts, UINT32_MAX);
    }
    serialize_summary(serializer, &state->summary);
}

void encode_belief_header(const StoredBelief *stored, const relocd_belief_state *state,
                          Buffer *out) {
    StoredBelief copy = *stored;
    relocd_belief_state state_copy = *state;
    buffer_append(out, MAGIC, sizeof MAGIC);
    bytes_write_uint(out, FORMAT_VERSION, 1);
    serialize_header((Serializer){.out = out}, FORMAT_VERSION, &copy, &state_copy);
}

HeaderStatus decode_belief_header(StoredBelief *stored, relocd_belief_state *state, Bytes *bytes) {
    *stored = (StoredBelief){};
    *state = (relocd_belief_state){};
    const uint8_t *magic = bytes_read(bytes, sizeof MAGIC);
    const uint64_t format = bytes_read_uint(bytes, 1);
    if (!magic || memcmp(magic, MAGIC, sizeof MAGIC) != 0 || format == 0)
        return HEADER_DAMAGED;
    if (format > FORMAT_VERSION)
        return HEADER_NEWER;
    serialize_header((Serializer){.in = bytes}, format, stored, state);
    return !bytes->failed && stored_belief_is_valid(stored, state) ? HEADER_OK : HEADER_DAMAGED;
}

void encode_belief_record(const StoredBelief *stored, Buffer *out) {
    const relocd_particles particles = relocd_belief_get_particles(stored->belief);
    encode_belief_header(stored, relocd_belief_get_state(stored->belief), out);
    bytes_write_varint(out, particles.count);
    write_words(out, particles.poses, particles.count * sizeof(relocd_pose));
    write_words(out, particles.log_weights, particles.count * sizeof(double));
}

// Reads the particles, and creates `stored->belief` from them and `state`.
static bool restore_belief(StoredBelief *stored, const relocd_belief_state *state, Bytes *bytes,
                           Problem *problem) {
    const size_t count = serialize_integer((Serializer){.in = bytes}, 0, MAX_PARTICLES);
    if (count == 0 || bytes->failed ||
        bytes->size != count * (sizeof(relocd_pose) + sizeof(double)))
        return false;
    // The record's doubles are unaligned, so the library cannot read them where they are.
    relocd_pose *poses = malloc(bytes->size);
    if (!poses)
        return problem_raise_out_of_memory(problem);
    copy_words(poses, bytes->data, bytes->size);
    const relocd_particles particles = {poses, (const double *)(poses + count), count};
    const relocd_status status =
        are_particles_in_range(particles)
            ? relocd_belief_restore(nullptr, state, particles, false, &stored->belief)
            : RELOCD_INVALID_ARGUMENT;
    free(poses);
    return status != RELOCD_INVALID_ARGUMENT && problem_check(problem, status);
}

bool decode_belief_record(StoredBelief *stored, Bytes record, Problem *problem) {
    relocd_belief_state state;
    const HeaderStatus status = decode_belief_header(stored, &state, &record);
    if (status == HEADER_NEWER)
        return problem_raise(problem, (ErrorCode){500, "newer_record"}, "",
                             "The belief was stored by a newer relocd. Upgrade this one.");
    return (status == HEADER_OK && restore_belief(stored, &state, &record, problem)) ||
           problem_raise(problem, (ErrorCode){500, "damaged_record"}, "",
                         "The stored belief is damaged. Replace it with a PUT.");
}
