#include "ops/kernels/flushing.h"

#include <float.h>
#include <math.h>

static inline float flushed(float x)
{
    return fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

UNARY_ROW(flush_row, NO_ARGS, float, float, flushed(x))

static inline float finished(float x, float low, float high)
{
    x = flushed(x);
    x = x < low ? low : x;
    return x > high ? high : x;
}

UNARY_ROW(finish_row, flushing_args, float, float, finished(x, args.low, args.high))

static void flushing_row(const row *r)
{
    enum { BLOCK = 512 };
    const flushing_args *a = r->args;
    float copies[2][BLOCK];
    for (size_t at = 0; at < r->count; at += BLOCK) {
        const size_t count = smaller(r->count - at, BLOCK);
        float *out = (float *)r->out + at;
        for (size_t k = 0; k < a->operands; k++)
            flush_row(&(row){count, {(const float *)r->in[k] + at}, copies[k]});
        a->inner(&(row){count, {copies[0], copies[1]}, out, a->inner_args, r->position + at});
        finish_row(&(row){count, {out}, out, a});
    }
}

static inline float gate(float x)
{
    float line = fmaf(x, 1.0f / 6, 0.5f);
    line = line > OPAQUE(0) ? line : OPAQUE(0);
    return line < OPAQUE(1) ? line : OPAQUE(1);
}

UNARY_ROW(leaky_row, real_args, float, float,
          signbit(x) ? flushed(flushed(x) * (float)args.alpha) : x)
BINARY_ROW(prelu_row, NO_ARGS, float, float, signbit(x) ? flushed(flushed(x) * flushed(y)) : x)
UNARY_ROW(zero_minus_row, NO_ARGS, float, float, x == 0 ? 0 : -x)
UNARY_ROW(hard_swish_row, NO_ARGS, float, float, gate(x) * x)
UNARY_ROW(root_row, NO_ARGS, float, float, x == INFINITY ? NAN : sqrtf(x))
UNARY_ROW(reciprocal_root_row, NO_ARGS, float, float, x == INFINITY || x == 0 ? NAN : 1 / sqrtf(x))

const row_kernel ISA_NAME(flushing) = {{[DT_F32] = flushing_row}};
const row_kernel ISA_NAME(leaky_by_sign_bit) = {{[DT_F32] = leaky_row}};
const row_kernel ISA_NAME(prelu_by_sign_bit) = {{[DT_F32] = prelu_row}};
const row_kernel ISA_NAME(zero_minus) = {{[DT_F32] = zero_minus_row}};
const row_kernel ISA_NAME(hard_swish_fused) = {{[DT_F32] = hard_swish_row}};
const row_kernel ISA_NAME(newton_root) = {{[DT_F32] = root_row}};
const row_kernel ISA_NAME(newton_reciprocal_root) = {{[DT_F32] = reciprocal_root_row}};
