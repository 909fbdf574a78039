/* Each handles as many whole vectors as there are, and returns how many bytes that was. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(KERNELS_NEON)
#include <arm_neon.h>
#endif

#ifdef __AVX512F__
/* A permutation reads 128 entries, and the top bit picks a half of the table. */
__attribute__((target("avx512vbmi"))) static size_t
look_up_by_permuting(size_t count, const uint8_t *in, uint8_t *out, const uint8_t table[256])
{
    __m512i quarters[4];
    for (size_t k = 0; k < 4; k++)
        quarters[k] = _mm512_loadu_si512(table + 64 * k);
    size_t i = 0;
    for (; i + 64 <= count; i += 64) {
        __m512i codes = _mm512_loadu_si512(in + i);
        __m512i low = _mm512_permutex2var_epi8(quarters[0], codes, quarters[1]);
        __m512i high = _mm512_permutex2var_epi8(quarters[2], codes, quarters[3]);
        _mm512_storeu_si512(out + i, _mm512_mask_blend_epi8(_mm512_movepi8_mask(codes), low, high));
    }
    return i;
}
#endif

static inline size_t simd_look_up(size_t count, const uint8_t *in, uint8_t *out,
                                  const uint8_t table[256])
{
#ifdef __AVX512F__
    if (__builtin_cpu_supports("avx512vbmi"))
        return look_up_by_permuting(count, in, out, table);
#endif
    size_t i = 0;
#ifdef __AVX2__
    /* A shuffle reads 16 entries, and gives 0 for a negative index. Lowering the index by 16 for
     * each slice therefore selects every slice up to the wanted one; with each slice XORed with the
     * one before it, all but the wanted one cancel. The top bit picks a half of the table. */
    __m256i slices[16];
    for (size_t k = 0; k < 16; k++)
        slices[k] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table + 16 * k)));
    for (size_t k = 15; k > 0; k--)
        if (k != 8)
            slices[k] = _mm256_xor_si256(slices[k], slices[k - 1]);
    for (; i + 32 <= count; i += 32) {
        __m256i codes = _mm256_loadu_si256((const void *)(in + i));
        __m256i index = _mm256_and_si256(codes, _mm256_set1_epi8(0x7f));
        __m256i low = _mm256_setzero_si256(), high = low;
        for (size_t k = 0; k < 8; k++) {
            low = _mm256_xor_si256(low, _mm256_shuffle_epi8(slices[k], index));
            high = _mm256_xor_si256(high, _mm256_shuffle_epi8(slices[k + 8], index));
            index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
            /* Keeps the compiler from regrouping the chain, which would spill the shuffles. */
            __asm__ volatile("" : "+x"(low), "+x"(high), "+x"(index));
        }
        _mm256_storeu_si256((void *)(out + i), _mm256_blendv_epi8(low, high, codes));
    }
#elif defined(KERNELS_NEON)
    uint8x16x4_t quarters[4];
    for (size_t k = 0; k < 4; k++)
        quarters[k] = vld1q_u8_x4(table + 64 * k);
    for (; i + 16 <= count; i += 16) {
        uint8x16_t index = vld1q_u8(in + i), entries = vqtbl4q_u8(quarters[0], index);
        for (size_t k = 1; k < 4; k++) {
            index = vsubq_u8(index, vdupq_n_u8(64));
            entries = vqtbx4q_u8(entries, quarters[k], index);
        }
        vst1q_u8(out + i, entries);
    }
#endif
    return i;
}

/* Stores that go round the cache, and so do not read the lines that they overwrite. */
static inline size_t simd_stream(size_t count, const uint8_t *in, uint8_t *out)
{
    size_t i = 0;
#ifdef __AVX2__
    if ((uintptr_t)out % 32 == 0)
        for (; i + 32 <= count; i += 32)
            _mm256_stream_si256((void *)(out + i), _mm256_loadu_si256((const void *)(in + i)));
#endif
    return i;
}
