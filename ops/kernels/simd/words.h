/* A register of 32-bit words, and what tiles do with one. The plain C at the end defines each
 * function. Nothing needs to be aligned. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "ops/kernels/per_isa.h"

#if defined(__AVX2__)
#include <immintrin.h>

#ifdef __AVX512F__
typedef __m512i word_vector;
typedef __m256i half_vector;
#define INTRINSIC(name) _mm512_##name
#else
typedef __m256i word_vector;
typedef __m128i half_vector;
#define INTRINSIC(name) _mm256_##name
#endif

#elif defined(KERNELS_NEON) || defined(KERNELS_NEONDOT)
#include <arm_neon.h>
#define HAS_NEON_WORDS
typedef int32x4_t word_vector;
#else
typedef uint32_t word_vector;
#endif

enum { VECTOR_LANES = sizeof(word_vector) / sizeof(uint32_t) };

ALWAYS_INLINE word_vector load_words(const void *from)
{
    word_vector words;
    memcpy(&words, from, sizeof words);
    return words;
}

ALWAYS_INLINE void store_words(void *to, word_vector words)
{
    memcpy(to, &words, sizeof words);
}

ALWAYS_INLINE int32_t load_word(const void *from)
{
    int32_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

#if defined(__AVX2__)
ALWAYS_INLINE half_vector load_half(const void *from)
{
    half_vector half;
    memcpy(&half, from, sizeof half);
    return half;
}

ALWAYS_INLINE word_vector load_repeated_word(const void *from)
{
    return INTRINSIC(set1_epi32)(load_word(from));
}

ALWAYS_INLINE word_vector load_four_repeated_words(const void *from)
{
#ifdef __AVX512F__
    return _mm512_broadcast_i32x4(_mm_loadu_si128(from));
#else
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
#endif
}

ALWAYS_INLINE word_vector load_bytes_as_shorts(const void *from)
{
    return INTRINSIC(cvtepi8_epi16)(load_half(from));
}

ALWAYS_INLINE word_vector load_shorts_as_words(const void *from)
{
    return INTRINSIC(cvtepu16_epi32)(load_half(from));
}

/* The sums are written in assembly because gcc, given the intrinsics, copies them from register to
 * register at each cast, or delays the additions until the products spill. */
ALWAYS_INLINE word_vector add_float_products(word_vector sums, word_vector a, word_vector b)
{
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

ALWAYS_INLINE word_vector add_pair_products(word_vector sums, word_vector a, word_vector b)
{
#ifdef __AVX512VNNI__
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
#else
    word_vector products;
    __asm__("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
            : "+v"(sums), "=&v"(products)
            : "v"(a), "v"(b));
#endif
    return sums;
}

/* Only VNNI has this form. AVX2's vpmaddubsw would saturate. */
ALWAYS_INLINE word_vector add_quad_products(word_vector sums, word_vector a, word_vector b,
                                            bool is_a_signed, bool is_a_repeated)
{
#ifdef __AVX512VNNI__
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
#endif
    return sums;
}

#elif defined(HAS_NEON_WORDS)
ALWAYS_INLINE word_vector load_repeated_word(const void *from)
{
    return vdupq_n_s32(load_word(from));
}

ALWAYS_INLINE word_vector load_four_repeated_words(const void *from)
{
    return load_words(from);
}

ALWAYS_INLINE word_vector load_bytes_as_shorts(const void *from)
{
    return vreinterpretq_s32_s16(vmovl_s8(vld1_s8(from)));
}

ALWAYS_INLINE word_vector load_shorts_as_words(const void *from)
{
    return vreinterpretq_s32_u32(vmovl_u16(vld1_u16(from)));
}

ALWAYS_INLINE word_vector add_float_products(word_vector sums, word_vector a, word_vector b)
{
    return vreinterpretq_s32_f32(
        vfmaq_f32(vreinterpretq_f32_s32(sums), vreinterpretq_f32_s32(a), vreinterpretq_f32_s32(b)));
}

/* A tile narrows each operand once, however many sums it adds to. */
ALWAYS_INLINE word_vector add_pair_products(word_vector sums, word_vector a, word_vector b)
{
    sums = vmlal_s16(sums, vmovn_s32(a), vmovn_s32(b));
    return vmlal_s16(sums, vshrn_n_s32(a, 16), vshrn_n_s32(b, 16));
}

/* Only a set with sdot has this form. */
ALWAYS_INLINE word_vector add_quad_products(word_vector sums, word_vector a, word_vector b,
                                            bool is_a_signed, bool is_a_repeated)
{
#ifdef __ARM_FEATURE_DOTPROD
    if (!is_a_repeated)
        return vdotq_s32(sums, vreinterpretq_s8_s32(a), vreinterpretq_s8_s32(b));
    /* Naming one word saves the instruction that repeats it. */
    __asm__("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums) : "w"(b), "w"(vgetq_lane_s32(a, 0)));
#endif
    return sums;
}

#else
ALWAYS_INLINE word_vector load_repeated_word(const void *from)
{
    return load_words(from);
}

/* A vector of more than four words holds these again and again. */
ALWAYS_INLINE word_vector load_four_repeated_words(const void *from)
{
    return load_words(from);
}

/* Extends the sign. */
ALWAYS_INLINE word_vector load_bytes_as_shorts(const void *from)
{
    const int8_t *bytes = from;
    return (uint16_t)bytes[0] | (uint32_t)(uint16_t)bytes[1] << 16;
}

/* The high half is 0. */
ALWAYS_INLINE word_vector load_shorts_as_words(const void *from)
{
    return *(const uint16_t *)from;
}

ALWAYS_INLINE word_vector add_float_products(word_vector sums, word_vector a, word_vector b)
{
    typedef union {
        word_vector bits;
        float value;
    } word;
    return (word){.value = fmaf((word){a}.value, (word){b}.value, (word){sums}.value)}.bits;
}

ALWAYS_INLINE word_vector add_pair_products(word_vector sums, word_vector a, word_vector b)
{
    return sums + (uint32_t)((int16_t)a * (int16_t)b) +
           (uint32_t)((int16_t)(a >> 16) * (int16_t)(b >> 16));
}

ALWAYS_INLINE word_vector add_quad_products(word_vector sums, word_vector a, word_vector b,
                                            bool is_a_signed, bool is_a_repeated)
{
    for (int shift = 0; shift < 32; shift += 8) {
        int factor = is_a_signed ? (int8_t)(a >> shift) : (uint8_t)(a >> shift);
        sums += (uint32_t)(factor * (int8_t)(b >> shift));
    }
    return sums;
}
#endif
