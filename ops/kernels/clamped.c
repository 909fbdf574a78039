#include "ops/kernels/clamped.h"

#include <math.h>

#define CLAMPED(suffix, T, Wrap, bound, quotient)                                                  \
    static inline T limit_##suffix(T x, const clamp_args *args)                                    \
    {                                                                                              \
        const T low = (T)args->low##bound, high = (T)args->high##bound;                            \
        x = x < low ? low : x;                                                                     \
        return x > high ? high : x;                                                                \
    }                                                                                              \
    BINARY_ROW(add_##suffix, clamp_args, T, T, limit_##suffix((T)((Wrap)x + (Wrap)y), &args))      \
    BINARY_ROW(subtract_##suffix, clamp_args, T, T, limit_##suffix((T)((Wrap)x - (Wrap)y), &args)) \
    BINARY_ROW(multiply_##suffix, clamp_args, T, T, limit_##suffix((T)((Wrap)x * (Wrap)y), &args)) \
    BINARY_ROW(divide_##suffix, clamp_args, T, T, limit_##suffix((T)(quotient), &args))

#define SIGNED_QUOTIENT (y == 0 ? 0 : y == -1 ? (int64_t)(0 - (uint64_t)x) : x / y)
CLAMPED(f32, float, float, , x / y)
CLAMPED(i16, int16_t, uint32_t, _integer, SIGNED_QUOTIENT)
CLAMPED(i32, int32_t, uint32_t, _integer, SIGNED_QUOTIENT)
CLAMPED(i64, int64_t, uint64_t, _integer, SIGNED_QUOTIENT)
CLAMPED(u32, uint32_t, uint32_t, _integer, y == 0 ? 0 : x / y)

BINARY_ROW(saturating_row, clamp_args, int32_t, int32_t,
           limit_i32(x == INT32_MIN && y == -1 ? INT32_MAX : (int32_t)SIGNED_QUOTIENT, &args))
const row_kernel ISA_NAME(clamped_divide_saturating) = {{[DT_I32] = saturating_row}};

#define ROWS(name)                                                                                 \
    [DT_F32] = name##_f32, [DT_I16] = name##_i16, [DT_I32] = name##_i32, [DT_I64] = name##_i64,    \
    [DT_U32] = name##_u32

const row_kernel ISA_NAME(clamped_add) = {{ROWS(add)}};
const row_kernel ISA_NAME(clamped_subtract) = {{ROWS(subtract)}};
const row_kernel ISA_NAME(clamped_multiply) = {{ROWS(multiply)}};
const row_kernel ISA_NAME(clamped_divide) = {{ROWS(divide)}};

static inline float from_zero_to(float x, float high)
{
    x = x > OPAQUE(0) ? x : OPAQUE(0);
    return x < OPAQUE(high) ? x : OPAQUE(high);
}

UNARY_ROW(relu6_row, NO_ARGS, float, float, from_zero_to(x, 6))
UNARY_ROW(sixth_first, NO_ARGS, float, float, (x * (1.0f / 6)) * from_zero_to(x + 3, 6))
UNARY_ROW(sixth_last, NO_ARGS, float, float, (x * from_zero_to(x + 3, 6)) * (1.0f / 6))

static void by_sixth_row(const row *r)
{
    size_t boundary = (size_t)((const real_args *)r->args)->alpha;
    size_t head = boundary > r->position ? smaller(boundary - r->position, r->count) : 0;
    sixth_first(&(row){head, {r->in[0]}, r->out});
    sixth_last(&(row){r->count - head, {(const float *)r->in[0] + head}, (float *)r->out + head});
}

const row_kernel ISA_NAME(relu6_of_numbers) = {{[DT_F32] = relu6_row}};
const row_kernel ISA_NAME(hard_swish_by_sixth) = {{[DT_F32] = by_sixth_row}};
