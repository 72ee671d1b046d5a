// Portable binary encoding: little-endian, with IEEE 754 doubles.
#pragma once

#include "api/base/buffer.h"

#include <stdint.h>

// The unread part of the input. Reading past its end sets `failed` and returns zeros.
typedef struct {
    const uint8_t *data;
    size_t size;
    bool failed;
} Bytes;

// Returns the next `size` bytes, or nullptr if fewer remain.
const uint8_t *bytes_read(Bytes *bytes, size_t size);

// An unsigned integer of `size` bytes, at most 8.
uint64_t bytes_read_uint(Bytes *bytes, size_t size);
void bytes_write_uint(Buffer *out, uint64_t value, size_t size);

// Unsigned LEB128.
uint64_t bytes_read_varint(Bytes *bytes);
void bytes_write_varint(Buffer *out, uint64_t value);

double bytes_read_double(Bytes *bytes);
void bytes_write_double(Buffer *out, double value);

// A NUL-terminated string. The result points into `bytes`, and is "" on failure.
const char *bytes_read_text(Bytes *bytes);
void bytes_write_text(Buffer *out, const char *text);
