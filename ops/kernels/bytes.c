#include "ops/kernels/bytes.h"

#include <string.h>

#include "ops/kernels/simd/bytes.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define FILL(suffix, T, Wrap, unused)                                                              \
    static void fill_##suffix(const row *r)                                                        \
    {                                                                                              \
        const T value = *(const T *)r->in[0];                                                      \
        T *out = r->out;                                                                           \
        for (size_t i = 0, count = r->count; i < count; i++)                                       \
            out[i] = value;                                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_UNSIGNED(FILL, )

static void look_up(const row *r)
{
    const uint8_t *in = r->in[0], *table = r->args;
    uint8_t *out = r->out;
    for (size_t count = r->count, i = simd_look_up(count, in, out, table); i < count; i++)
        out[i] = table[in[i]];
}

#ifdef __AVX2__
static void stream(const row *r)
{
    size_t done = simd_stream(r->count, r->in[0], r->out);
    if (done < r->count)
        memcpy((char *)r->out + done, (const char *)r->in[0] + done, r->count - done);
}
#endif

const byte_kernels ISA_NAME(bytes) = {
    .fill = {[1] = fill_u8, [2] = fill_u16, [4] = fill_u32, [8] = fill_u64},
    .look_up = look_up,
#ifdef __AVX2__
    .stream = stream,
#endif
};
