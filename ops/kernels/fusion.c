#include "ops/kernels/fusion.h"

#include <tgmath.h>

#include "ops/core/half.h"
#include "ops/kernels/math32.h"
#include "ops/kernels/transcendental.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators */
#define RECTIFIERS(suffix, T, Wrap, bound)                                                         \
    static inline T relu_##suffix(T s)                                                             \
    {                                                                                              \
        return s > bound(0) ? s : bound(0);                                                        \
    }                                                                                              \
    static inline T relu6_##suffix(T s)                                                            \
    {                                                                                              \
        return relu_##suffix(s) < bound(6) ? relu_##suffix(s) : bound(6);                          \
    }
EACH_FLOAT(RECTIFIERS, OPAQUE)
EACH_INTEGER(RECTIFIERS, )

#define RECTIFIED(ROW, name, suffix, T, formula)                                                   \
    ROW(name##_relu_##suffix, NO_ARGS, T, T, relu_##suffix((T)(formula)))                          \
    ROW(name##_relu6_##suffix, NO_ARGS, T, T, relu6_##suffix((T)(formula)))

#define ALONE(suffix, T, Wrap, unused) RECTIFIED(UNARY_ROW, alone, suffix, T, x)
EACH_FLOAT(ALONE, )
ALONE(i32, int32_t, uint32_t, )

#define BETWEEN(suffix, T, Wrap, unused)                                                           \
    static inline T bounded_##suffix(T x, T low, T high)                                           \
    {                                                                                              \
        T raised = x > low ? x : low;                                                              \
        return raised < high ? raised : high;                                                      \
    }                                                                                              \
    UNARY_ROW(between_##suffix, real_args, T, T, bounded_##suffix(x, (T)args.alpha, (T)args.beta))
EACH_FLOAT(BETWEEN, )

#define RING(suffix, T, Wrap, unused)                                                              \
    RECTIFIED(BINARY_ROW, add, suffix, T, (Wrap)x + (Wrap)y)                                       \
    RECTIFIED(BINARY_ROW, subtract, suffix, T, (Wrap)x - (Wrap)y)                                  \
    RECTIFIED(BINARY_ROW, multiply, suffix, T, (Wrap)x *(Wrap)y)
EACH_FLOAT(RING, )
EACH_INTEGER(RING, )

#define QUOTIENT(suffix, T, Wrap, formula) RECTIFIED(BINARY_ROW, divide, suffix, T, formula)
EACH_FLOAT(QUOTIENT, x / y)
EACH_UNSIGNED(QUOTIENT, y != 0 ? x / y : 0)
EACH_SIGNED(QUOTIENT, y == -1 ? (int64_t)(0 - (uint64_t)x) : y != 0 ? x / y : 0)

#define TERNARY_ROW(name, Args, T, Out, formula)                                                   \
    static void name(const row *r)                                                                 \
    {                                                                                              \
        const T *first = r->in[0], *second = r->in[1], *third = r->in[2];                          \
        Out *out = r->out;                                                                         \
        const size_t count = r->count;                                                             \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < count; i++) {                                                       \
            const T x = first[i], y = second[i], z = third[i];                                     \
            const Out result = formula;                                                            \
            out[i] = SETTLED(result);                                                              \
        }                                                                                          \
    }

enum { BLOCK = 256 };

#define AFFINE(suffix, T, type)                                                                    \
    TERNARY_ROW(multiply_add_##suffix, NO_ARGS, T, T, fma(x, y, z))                                \
    RECTIFIED(TERNARY_ROW, multiply_add, suffix, T, fma(x, y, z))                                  \
    UNARY_ROW(affine_##suffix, real_args, T, T, fma((T)args.alpha, x, (T)args.beta))               \
    static void affine_power_##suffix(const row *r)                                                \
    {                                                                                              \
        const T *x = r->in[0], *y = r->in[1];                                                      \
        for (size_t at = 0; at < r->count; at += BLOCK) {                                          \
            T bases[BLOCK];                                                                        \
            size_t count = smaller(r->count - at, BLOCK);                                          \
            affine_##suffix(&(row){count, {x + at}, bases, r->args});                              \
            ISA_NAME(power).on[type](&(row){count, {bases, y + at}, (T *)r->out + at});            \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
AFFINE(f32, float, DT_F32)
AFFINE(f64, double, DT_F64)

ALWAYS_INLINE uint16_t half_squared_difference(uint16_t x, uint16_t y)
{
    float difference = f16_to_f32(f16_from_f32(f16_to_f32(x) - f16_to_f32(y)));
    return f16_from_f32(settled_f32(difference * difference));
}

BINARY_ROW(add_f16, NO_ARGS, uint16_t, uint16_t,
           f16_from_f32(settled_f32(f16_to_f32(x) + f16_to_f32(y))))
BINARY_ROW(squared_difference_f16, NO_ARGS, uint16_t, uint16_t, half_squared_difference(x, y))

/* e^t is e^high * (1 + low), where `low` is what FP32 cannot hold of t. */
ALWAYS_INLINE float exp_of_wide(double t)
{
    float high = (float)t, low = (float)(t - high), e = exp_f32(high);
    return ((fabsf(high) < 128) & (e < INFINITY)) ? fmaf(e, low, e) : e;
}

/* The formula settles its own NaN, since gcc does not vectorize it in a row that does. */
ROW_LOOP(affine_exponential_f32, real_args, float, float, ONE_OPERAND,
         settled_f32(exp_of_wide(args.alpha *x + args.beta)), false)

#define ON_FLOAT_LANES(name)                                                                       \
    {                                                                                              \
        {{FLOAT_ROWS(name##_relu)}},                                                               \
        {                                                                                          \
            {                                                                                      \
                FLOAT_ROWS(name##_relu6)                                                           \
            }                                                                                      \
        }                                                                                          \
    }
#define ON_NUMBERS(name)                                                                           \
    {                                                                                              \
        {{FLOAT_ROWS(name##_relu), INTEGER_ROWS(name##_relu)}},                                    \
        {                                                                                          \
            {                                                                                      \
                FLOAT_ROWS(name##_relu6), INTEGER_ROWS(name##_relu6)                               \
            }                                                                                      \
        }                                                                                          \
    }

const rectified_kernels ISA_NAME(rectified) = {
    {{FLOAT_ROWS(alone_relu), [DT_I32] = alone_relu_i32}},
    {{FLOAT_ROWS(alone_relu6), [DT_I32] = alone_relu6_i32}},
};
const rectified_kernels ISA_NAME(rectified_add) = ON_NUMBERS(add);
const rectified_kernels ISA_NAME(rectified_subtract) = ON_NUMBERS(subtract);
const rectified_kernels ISA_NAME(rectified_multiply) = ON_NUMBERS(multiply);
const rectified_kernels ISA_NAME(rectified_divide) = ON_NUMBERS(divide);
const rectified_kernels ISA_NAME(rectified_multiply_add) = ON_FLOAT_LANES(multiply_add);
const row_kernel ISA_NAME(rectified_between) = {{FLOAT_ROWS(between)}};
const row_kernel ISA_NAME(add_in_half) = {{[DT_F16] = add_f16}};
const row_kernel ISA_NAME(squared_difference_in_half) = {{[DT_F16] = squared_difference_f16}};
const row_kernel ISA_NAME(multiply_add) = {{FLOAT_ROWS(multiply_add)}};
const row_kernel ISA_NAME(affine_exponential) = {{[DT_F32] = affine_exponential_f32}};
const row_kernel ISA_NAME(affine_power) = {{FLOAT_ROWS(affine_power)}};
