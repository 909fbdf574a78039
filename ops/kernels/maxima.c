#include "ops/kernels/maxima.h"

#include "ops/kernels/simd/words.h"

/* The loops over one vector's elements have constant lengths, so each becomes an instruction. */
typedef union {
    word_vector words;
    float floats[VECTOR_LANES];
    int8_t signed_bytes[sizeof(word_vector)];
    uint8_t bytes[sizeof(word_vector)];
} elements;

/* Vectors in progress at once, since each waits for its last maximum. */
enum { MOST_AT_ONCE = 4 };

ALWAYS_INLINE size_t size_of(dtype type)
{
    return type == DT_F32 ? sizeof(float) : 1;
}

ALWAYS_INLINE word_vector lowest(dtype type)
{
    const float infinity = -INFINITY;
    const uint32_t bytes = type == DT_I8 ? 0x80808080 : 0;
    return load_repeated_word(type == DT_F32 ? (const void *)&infinity : &bytes);
}

#if defined(__AVX2__)
ALWAYS_INLINE word_vector greater(dtype type, word_vector next, word_vector best)
{
    typedef float floats __attribute__((vector_size(sizeof(word_vector))));
    if (type == DT_F32)
        return (word_vector)INTRINSIC(max_ps)((floats)next, (floats)best);
    return type == DT_I8 ? INTRINSIC(max_epi8)(next, best) : INTRINSIC(max_epu8)(next, best);
}
#else
ALWAYS_INLINE word_vector greater(dtype type, word_vector next, word_vector best)
{
    elements a = {next}, b = {best};
    for (size_t i = 0; i < sizeof a / size_of(type); i++) {
        if (type == DT_F32)
            b.floats[i] = a.floats[i] > b.floats[i] ? a.floats[i] : b.floats[i];
        else if (type == DT_I8)
            b.signed_bytes[i] =
                a.signed_bytes[i] > b.signed_bytes[i] ? a.signed_bytes[i] : b.signed_bytes[i];
        else
            b.bytes[i] = a.bytes[i] > b.bytes[i] ? a.bytes[i] : b.bytes[i];
    }
    return b.words;
}
#endif

ALWAYS_INLINE word_vector load_even_words(const char *from)
{
#if defined(__AVX512F__)
    const __m512i evens =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_epi32(load_words(from), evens, load_words(from + sizeof evens));
#elif defined(__AVX2__)
    __m256 mixed = _mm256_shuffle_ps(
        (__m256)load_words(from), (__m256)load_words(from + sizeof mixed), _MM_SHUFFLE(2, 0, 2, 0));
    return _mm256_permute4x64_epi64((__m256i)mixed, _MM_SHUFFLE(3, 1, 2, 0));
#elif defined(HAS_NEON_WORDS)
    return vuzp1q_s32(load_words(from), load_words(from + sizeof(word_vector)));
#else
    return load_words(from);
#endif
}

/* `vectors` outputs, which lie `out_step` bytes apart. Their inputs lie `in_step` bytes apart. */
ALWAYS_INLINE void take_windows(const maxima_span *s, dtype type, size_t step, size_t vectors,
                                char *out, size_t out_step, const char *in, size_t in_step)
{
    word_vector best[MOST_AT_ONCE];
    UNROLLED
    for (size_t k = 0; k < vectors; k++)
        best[k] = lowest(type);
    for (size_t tap = 0; tap < s->taps; tap++) {
        const char *from = in + s->tap_starts[tap] * size_of(type);
        UNROLLED
        for (size_t k = 0; k < vectors; k++, from += in_step)
            best[k] = greater(type, step == 2 ? load_even_words(from) : load_words(from), best[k]);
    }
    UNROLLED
    for (size_t k = 0; k < vectors; k++)
        store_words(out + k * out_step, best[k]);
}

ALWAYS_INLINE void take_series(const maxima_span *s, dtype type, size_t step, size_t vectors,
                               char *out, size_t out_step, const char *in, size_t in_step)
{
    size_t k = 0;
    for (; k + MOST_AT_ONCE <= vectors; k += MOST_AT_ONCE)
        take_windows(s, type, step, MOST_AT_ONCE, out + k * out_step, out_step, in + k * in_step,
                     in_step);
    for (; k < vectors; k++)
        take_windows(s, type, step, 1, out + k * out_step, 0, in + k * in_step, 0);
}

/* Outputs are stored in ascending order, so each overwrites what the last wrote in excess. */
ALWAYS_INLINE void take_span(const maxima_span *given, dtype type, size_t step)
{
    const maxima_span s = *given;
    const size_t size = size_of(type), group_bytes = s.count * size, width = sizeof(word_vector);
    for (size_t line = 0; line < s.lines; line++) {
        char *out = (char *)s.out + line * s.groups * group_bytes;
        const char *in = (const char *)s.in + line * s.line_step * size;
        if (group_bytes <= width) {
            take_series(&s, type, step, s.groups, out, group_bytes, in, s.group_step * size);
            continue;
        }
        for (size_t group = 0; group < s.groups; group++)
            take_series(&s, type, step, (group_bytes + width - 1) / width,
                        out + group * group_bytes, width, in + group * s.group_step * size,
                        width * step);
    }
}

static void maxima_f32(const maxima_span *span)
{
    if (span->step == 2)
        take_span(span, DT_F32, 2);
    else
        take_span(span, DT_F32, 1);
}

static void maxima_i8(const maxima_span *span)
{
    take_span(span, DT_I8, 1);
}

static void maxima_u8(const maxima_span *span)
{
    take_span(span, DT_U8, 1);
}

const maxima_kernels ISA_NAME(maxima) = {
    {[DT_F32] = maxima_f32, [DT_I8] = maxima_i8, [DT_U8] = maxima_u8}};
