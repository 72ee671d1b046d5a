#include "api/beliefs/digest.h"

#include "api/json/number.h"

#include <endian.h>
#include <string.h>

// One step of SplitMix64. Digests are stored, so these constants must never change.
static uint64_t add_word(uint64_t digest, uint64_t word) {
    uint64_t bits = digest + 0x9e3779b97f4a7c15U + word;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31U;
}

static uint64_t add_bytes(uint64_t digest, const void *bytes, size_t size) {
    const char *at = bytes;
    digest = add_word(digest, size);
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t), at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        digest = add_word(digest, le64toh(word));
    }
    for (; size > 0; size--)
        digest = add_word(digest, (uint8_t)*at++);
    return digest;
}

static uint64_t add_text(uint64_t digest, const char *text) {
    return add_bytes(digest, text, text ? strlen(text) : 0);
}

// Ignores the sign of zero, which some JSON tools drop.
static uint64_t add_double(uint64_t digest, double value) {
    const union {
        double value;
        uint64_t bits;
    } both = {value + 0.0};
    return add_word(digest, both.bits);
}

static uint64_t add_pose(uint64_t digest, relocd_pose pose) {
    return add_double(add_double(add_double(digest, pose.x), pose.y), pose.theta);
}

// `text` is a number, or an array of only numbers, in the source of a document.
static uint64_t compute_numbers_digest(const char *text) {
    if (*text != '[')
        return add_bytes(0, text, (size_t)(number_skip(text) - text));
    uint64_t digest = 0;
    int depth = 0;
    do {
        depth += (*text == '[') - (*text == ']');
        if (*text > ' ')
            digest = (digest ^ (uint8_t)*text) * 0x100000001b3U; // FNV-1a's step
        text++;
    } while (depth > 0);
    return digest;
}

uint64_t compute_json_digest(Field field) {
    if (field.text)
        return compute_numbers_digest(field.text);
    const FieldKind kind = field_get_kind(field);
    if (kind == FIELD_STRING)
        return add_text(kind, field.node->valuestring);
    if (kind == FIELD_BOOL)
        return add_word(kind, field_read_bool_or(field, false));
    uint64_t digest = kind;
    for (Field item = field_get_first(field); item.node; item = field_get_next(item))
        digest = kind == FIELD_ARRAY
                     ? add_word(digest, compute_json_digest(item))
                     : digest + add_text(compute_json_digest(item), item.node->string);
    return digest;
}

uint64_t compute_map_digest(const relocd_map *map) {
    const relocd_map_layers layers = relocd_map_get_info(map).layers;
    if (layers.grid) {
        const relocd_grid *grid = layers.grid;
        const uint64_t frame =
            add_pose(add_double((uint64_t)grid->width, grid->resolution), grid->origin);
        return add_bytes(frame, grid->cells, (size_t)grid->width * (size_t)grid->height);
    }
    uint64_t digest = 0;
    for (size_t i = 0; i < layers.landmark_count; i++) {
        const relocd_landmark *landmark = &layers.landmarks[i];
        digest = add_double(add_double(digest, landmark->position.x), landmark->position.y);
        digest = add_text(digest, landmark->id);
    }
    return digest;
}

uint64_t compute_belief_digest(const relocd_status_thresholds *thresholds,
                               relocd_particles particles) {
    uint64_t digest = add_double(0, thresholds->min_probability);
    digest =
        add_double(add_double(digest, thresholds->tolerance.distance), thresholds->tolerance.angle);
    for (size_t i = 0; i < particles.count; i++)
        digest = add_double(add_pose(digest, particles.poses[i]), particles.log_weights[i]);
    return digest;
}
