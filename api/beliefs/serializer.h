// Either reads or writes the fields of a record, so that its layout is defined once. Numbers are
// encoded as in bytes.h.
#pragma once

#include "api/base/bytes.h"

typedef struct {
    Bytes *in; // or nullptr, to write
    Buffer *out;
} Serializer;

// Returns `value`, or the integer that was read. One above `max_value` fails the input.
uint64_t serialize_integer(Serializer serializer, uint64_t value, uint64_t max_value);

bool serialize_flag(Serializer serializer, bool value);

// Encodes the difference from `previous`, which is short if they are close.
int32_t serialize_difference(Serializer serializer, int32_t value, int32_t previous);

void serialize_bytes(Serializer serializer, uint8_t *bytes, size_t size);

// `size` bytes of doubles or of 64-bit integers.
void serialize_words(Serializer serializer, void *words, size_t size);

void write_words(Buffer *out, const void *words, size_t size);

// Converts between host and little-endian byte order, in either direction.
void copy_words(void *to, const void *from, size_t size);

// For a double, a 64-bit integer, a pose, or an array of those. It needs `serializer` in scope.
#define SERIALIZE(field) serialize_words(serializer, &(field), sizeof(field))
