/* Each converts as many whole vectors as there are, and returns how many elements that was. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __F16C__
#include <immintrin.h>
#elif defined(KERNELS_NEON)
#include <arm_neon.h>
#endif

static inline size_t simd_f16_to_f32(size_t count, const uint16_t *in, float *out)
{
    size_t i = 0;
#ifdef __F16C__
    for (; i + 8 <= count; i += 8)
        _mm256_storeu_ps(out + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(in + i))));
#elif defined(KERNELS_NEON)
    for (; i + 4 <= count; i += 4)
        vst1q_f32(out + i, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(in + i))));
#endif
    return i;
}

static inline size_t simd_f16_from_f32(size_t count, const float *in, uint16_t *out)
{
    size_t i = 0;
#ifdef __F16C__
    for (; i + 8 <= count; i += 8)
        _mm_storeu_si128((void *)(out + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(in + i), _MM_FROUND_TO_NEAREST_INT));
#elif defined(KERNELS_NEON)
    for (; i + 4 <= count; i += 4)
        vst1_u16(out + i, vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(in + i))));
#endif
    return i;
}
