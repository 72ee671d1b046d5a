#include "api/beliefs/serializer.h"

#include <endian.h>
#include <string.h>

constexpr size_t WORD_BYTES = sizeof(uint64_t);

uint64_t serialize_integer(Serializer serializer, uint64_t value, uint64_t max_value) {
    if (!serializer.in) {
        bytes_write_varint(serializer.out, value);
        return value;
    }
    const uint64_t decoded = bytes_read_varint(serializer.in);
    serializer.in->failed |= decoded > max_value;
    return decoded > max_value ? 0 : decoded;
}

bool serialize_flag(Serializer serializer, bool value) {
    return serialize_integer(serializer, value, 1) == 1;
}

void copy_words(void *to, const void *from, size_t size) {
    for (size_t at = 0; at < size; at += WORD_BYTES) {
        uint64_t word;
        memcpy(&word, (const char *)from + at, WORD_BYTES);
        word = htole64(word);
        memcpy((char *)to + at, &word, WORD_BYTES);
    }
}

void write_words(Buffer *out, const void *words, size_t size) {
    char *to = buffer_reserve(out, size);
    if (!to)
        return;
    copy_words(to, words, size);
    out->size += size;
}

void serialize_words(Serializer serializer, void *words, size_t size) {
    if (!serializer.in) {
        write_words(serializer.out, words, size);
        return;
    }
    const uint8_t *from = bytes_read(serializer.in, size);
    if (from)
        copy_words(words, from, size);
}

// Zigzag encoding of the difference modulo 2^32.
int32_t serialize_difference(Serializer serializer, int32_t value, int32_t previous) {
    const uint32_t difference = (uint32_t)value - (uint32_t)previous;
    const uint32_t encoded = (uint32_t)serialize_integer(
        serializer, difference << 1U ^ (0U - (difference >> 31U)), UINT32_MAX);
    return (int32_t)((uint32_t)previous + (encoded >> 1U ^ (0U - (encoded & 1U))));
}

void serialize_bytes(Serializer serializer, uint8_t *bytes, size_t size) {
    if (!serializer.in) {
        buffer_append(serializer.out, bytes, size);
        return;
    }
    const uint8_t *from = bytes_read(serializer.in, size);
    if (from)
        memcpy(bytes, from, size);
}
