#include "api/schema/snapshot.h"

#include "api/beliefs/digest.h"

#include "api/beliefs/record.h"
#include "api/schema/belief_config.h"

#include "api/json/write.h"

#include <math.h>
#include <string.h>

constexpr char HEX_DIGITS[] = "0123456789abcdef";

// Many JSON parsers read "-0" as an integer, and lose its sign.
static void write_exact(Buffer *out, double value) {
    if (value == 0 && signbit(value))
        json_write_raw(out, nullptr, "-0.0");
    else
        json_write_exact(out, nullptr, value);
}

static void write_particles(Buffer *out, const relocd_particles *particles) {
    json_begin_object(out, "initial");
    json_begin_array(out, "particles");
    for (size_t i = 0; i < particles->count; i++) {
        json_begin_array(out, nullptr);
        write_exact(out, particles->poses[i].x);
        write_exact(out, particles->poses[i].y);
        write_exact(out, particles->poses[i].theta);
        json_end_array(out);
    }
    json_end_array(out);
    json_begin_array(out, "log_weights");
    for (size_t i = 0; i < particles->count; i++)
        write_exact(out, particles->log_weights[i]);
    json_end_array(out);
    json_end_object(out);
}

static void write_state(RequestContext *context, const StoredBelief *stored,
                        const relocd_map *map) {
    // Resets the store-specific fields, so that a restored belief has an identical snapshot.
    StoredBelief portable = *stored;
    portable.map_revision = 1;
    portable.updated_at = 0;
    Buffer bytes = {};
    const relocd_belief_state *state = relocd_belief_get_state(stored->belief);
    encode_belief_header(&portable, state, &bytes);
    bytes_write_uint(&bytes, compute_map_digest(map), sizeof(uint64_t));
    bytes_write_uint(&bytes,
                     compute_belief_digest(&state->config.thresholds,
                                           relocd_belief_get_particles(stored->belief)),
                     sizeof(uint64_t));
    if (bytes.failed)
        problem_raise_out_of_memory(&context->problem);
    char *text = request_allocate(context, 2 * bytes.size + 1, 1);
    for (size_t i = 0; text && i < bytes.size; i++) {
        text[2 * i] = HEX_DIGITS[(uint8_t)bytes.data[i] / 16];
        text[2 * i + 1] = HEX_DIGITS[(uint8_t)bytes.data[i] % 16];
    }
    json_write_string(&context->out, "state", text);
    buffer_free(&bytes);
}

void write_snapshot(RequestContext *context, const StoredBelief *stored, const relocd_map *map) {
    const relocd_particles particles = relocd_belief_get_particles(stored->belief);
    json_begin_object(&context->out, nullptr);
    json_write_string(&context->out, "map", stored->map);
    write_belief_config(&context->out, stored_belief_get_config(stored));
    write_particles(&context->out, &particles);
    write_state(context, stored, map);
    json_end_object(&context->out);
}

static Bytes read_hex(RequestContext *context, Field field) {
    const char *text = field_read_string(field, MAX_SMALL_BODY_BYTES);
    const size_t size = strlen(text) / 2;
    uint8_t *data = request_allocate(context, size, 1);
    if (!data || strspn(text, HEX_DIGITS) != 2 * size || text[2 * size])
        return (Bytes){.failed = true};
    for (size_t i = 0; i < 2 * size; i++)
        data[i / 2] = (uint8_t)(16L * data[i / 2] + (strchr(HEX_DIGITS, text[i]) - HEX_DIGITS));
    return (Bytes){.data = data, .size = size};
}

void read_snapshot_state(RequestContext *context, Field field, SnapshotState *state) {
    Bytes bytes = read_hex(context, field);
    const HeaderStatus status = decode_belief_header(&state->stored, &state->belief_state, &bytes);
    state->map_digest = bytes_read_uint(&bytes, sizeof(uint64_t));
    state->belief_digest = bytes_read_uint(&bytes, sizeof(uint64_t));
    if (status == HEADER_NEWER)
        field_fail(field, "comes from a newer relocd; upgrade this one, or leave it out to start "
                          "from the particles alone");
    else if (status != HEADER_OK || bytes.failed || bytes.size > 0)
        field_fail(field, "is not as a snapshot gave it; send it unchanged, or leave it out to "
                          "start from the particles alone");
}

relocd_status snapshot_restore(const SnapshotState *state, const relocd_belief_config *config,
                               relocd_particles particles, const relocd_map *map,
                               StoredBelief *stored) {
    *stored = state->stored;
    relocd_belief_state belief_state = state->belief_state;
    belief_state.config = *config;
    const bool are_particles_edited = compute_belief_digest(&state->belief_state.config.thresholds,
                                                            particles) != state->belief_digest;
    if (are_particles_edited)
        relocd_belief_state_reset(&belief_state, belief_state.summary.off_map_probability,
                                  belief_state.recovery.unlisted_probability);
    const bool is_edited =
        compute_belief_digest(&config->thresholds, particles) != state->belief_digest;
    const relocd_status status =
        relocd_belief_restore(nullptr, &belief_state, particles, is_edited, &stored->belief);
    return status != RELOCD_OK || compute_map_digest(map) == state->map_digest
               ? status
               : stored_belief_change_map(stored, map, true);
}
