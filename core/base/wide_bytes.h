// The few operations on a vector of bytes that compilers do not find by themselves. For kernels.
#pragma once

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#if defined(__AVX512BW__)
typedef __m512i WideBytes;
#define INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
typedef __m256i WideBytes;
#define INTRINSIC(name) _mm256_##name
#else
typedef __m128i WideBytes;
#define INTRINSIC(name) _mm_##name
#endif

// Sums and differences saturate at 0 and 255.
#define bytes_add INTRINSIC(adds_epu8)
#define bytes_subtract INTRINSIC(subs_epu8)
#define bytes_min INTRINSIC(min_epu8)
#define bytes_mean INTRINSIC(avg_epu8) // rounded up
// Of each 16 bytes, the first 8 from one operand and then the first 8 from the other.
#define bytes_join_halves INTRINSIC(unpacklo_epi64)

// Repeats four bytes. Unlike repeating one, this costs only a load.
static inline WideBytes bytes_repeat(uint32_t four) {
    return INTRINSIC(set1_epi32)((int)four);
}

static inline bool bytes_all_zero(WideBytes bytes) {
#if defined(__AVX512BW__)
    return _mm512_test_epi64_mask(bytes, bytes) == 0;
#elif defined(__AVX2__)
    return _mm256_testz_si256(bytes, bytes);
#else
    return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) == 0xffff;
#endif
}

#else
#include <arm_neon.h>
typedef uint8x16_t WideBytes;

#define bytes_add vqaddq_u8
#define bytes_subtract vqsubq_u8
#define bytes_min vminq_u8
#define bytes_mean vrhaddq_u8

static inline WideBytes bytes_join_halves(WideBytes a, WideBytes b) {
    return vcombine_u8(vget_low_u8(a), vget_low_u8(b));
}

static inline WideBytes bytes_repeat(uint32_t four) {
    return vreinterpretq_u8_u32(vdupq_n_u32(four));
}

static inline bool bytes_all_zero(WideBytes bytes) {
    return vmaxvq_u8(bytes) == 0;
}
#endif

static inline WideBytes bytes_load(const uint8_t *from) {
    WideBytes bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}
