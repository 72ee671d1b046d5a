#include "api/base/bytes.h"

#include <string.h>

constexpr size_t MAX_VARINT_BYTES = 10;

const uint8_t *bytes_read(Bytes *bytes, size_t size) {
    if (bytes->failed || size > bytes->size) {
        bytes->failed = true;
        return nullptr;
    }
    const uint8_t *start = bytes->data;
    bytes->data += size;
    bytes->size -= size;
    return start;
}

uint64_t bytes_read_uint(Bytes *bytes, size_t size) {
    const uint8_t *start = bytes_read(bytes, size);
    uint64_t value = 0;
    for (size_t i = 0; start && i < size; i++)
        value |= (uint64_t)start[i] << 8 * i;
    return value;
}

void bytes_write_uint(Buffer *out, uint64_t value, size_t size) {
    uint8_t little[sizeof value];
    for (size_t i = 0; i < sizeof value; i++)
        little[i] = (uint8_t)(value >> 8 * i);
    buffer_append(out, little, size);
}

uint64_t bytes_read_varint(Bytes *bytes) {
    const size_t available = bytes->failed ? 0 : bytes->size;
    uint64_t value = 0;
    for (size_t i = 0; i < available && i < MAX_VARINT_BYTES; i++) {
        value |= (uint64_t)(bytes->data[i] & 0x7fU) << 7 * i;
        if (bytes->data[i] < 0x80) {
            bytes->data += i + 1;
            bytes->size -= i + 1;
            return value;
        }
    }
    bytes->failed = true;
    return 0;
}

void bytes_write_varint(Buffer *out, uint64_t value) {
    uint8_t *to = (uint8_t *)buffer_reserve(out, MAX_VARINT_BYTES);
    if (!to)
        return;
    size_t size = 0;
    for (; value >= 0x80; value >>= 7U)
        to[size++] = (uint8_t)(value | 0x80U);
    to[size] = (uint8_t)value;
    out->size += size + 1;
}

typedef union {
    double value;
    uint64_t bits;
} DoubleBits;

double bytes_read_double(Bytes *bytes) {
    return (DoubleBits){.bits = bytes_read_uint(bytes, sizeof(double))}.value;
}

void bytes_write_double(Buffer *out, double value) {
    bytes_write_uint(out, (DoubleBits){.value = value}.bits, sizeof value);
}

const char *bytes_read_text(Bytes *bytes) {
    const size_t length = bytes->size ? strnlen((const char *)bytes->data, bytes->size) : 0;
    const uint8_t *text = bytes_read(bytes, length + 1);
    return text ? (const char *)text : "";
}

void bytes_write_text(Buffer *out, const char *text) {
    buffer_append(out, text, strlen(text) + 1);
}
