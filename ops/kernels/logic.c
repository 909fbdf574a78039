#include "ops/kernels/logic.h"

#include <tgmath.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define COMPARISONS(suffix, T, Wrap, unused)                                                       \
    BINARY_ROW(equal_##suffix, NO_ARGS, T, uint8_t, x == y)                                        \
    BINARY_ROW(not_equal_##suffix, NO_ARGS, T, uint8_t, x != y)                                    \
    BINARY_ROW(less_##suffix, NO_ARGS, T, uint8_t, x < y)                                          \
    BINARY_ROW(less_or_equal_##suffix, NO_ARGS, T, uint8_t, x <= y)                                \
    UNARY_ROW(nonzero_##suffix, NO_ARGS, T, uint8_t, x != 0)                                       \
    static void greater_##suffix(const row *r)                                                     \
    {                                                                                              \
        less_##suffix(&(row){.count = r->count, .in = {r->in[1], r->in[0]}, .out = r->out});       \
    }                                                                                              \
    static void greater_or_equal_##suffix(const row *r)                                            \
    {                                                                                              \
        less_or_equal_##suffix(                                                                    \
            &(row){.count = r->count, .in = {r->in[1], r->in[0]}, .out = r->out});                 \
    }
EACH_FLOAT(COMPARISONS, )
COMPARISONS(u8, uint8_t, , )
COMPARISONS(i32, int32_t, , )
COMPARISONS(i64, int64_t, , )
COMPARISONS(u64, uint64_t, , )

#define CLASSES(suffix, T, Wrap, unused)                                                           \
    UNARY_ROW(nan_##suffix, NO_ARGS, T, uint8_t, x != x)                                           \
    UNARY_ROW(finite_##suffix, NO_ARGS, T, uint8_t, fabs(x) < (T)INFINITY)                         \
    UNARY_ROW(either_##suffix, real_args, T, uint8_t, (x == (T)args.alpha) | (x == (T)args.beta))
EACH_FLOAT(CLASSES, )

#define SELECT(suffix, T, Wrap, unused)                                                            \
    static void select_##suffix(const row *r)                                                      \
    {                                                                                              \
        const uint8_t *condition = r->in[0];                                                       \
        const T *first = r->in[1], *second = r->in[2];                                             \
        T *out = r->out;                                                                           \
        const size_t count = r->count;                                                             \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < count; i++) {                                                       \
            const T x = first[i], y = second[i];                                                   \
            out[i] = (T)(y ^ ((x ^ y) & (0 - (Wrap)condition[i])));                                \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_UNSIGNED(SELECT, )

BINARY_ROW(and_bool, NO_ARGS, uint8_t, uint8_t, (x) & (y))
BINARY_ROW(or_bool, NO_ARGS, uint8_t, uint8_t, x | y)
UNARY_ROW(not_bool, NO_ARGS, uint8_t, uint8_t, x ^ 1)

/* The family widens the other integers. */
#define ALL_ROWS(name)                                                                             \
    FLOAT_ROWS(name), [DT_BOOL] = name##_u8, [DT_U8] = name##_u8, [DT_I32] = name##_i32,           \
                      [DT_I64] = name##_i64, [DT_U64] = name##_u64

const row_kernel ISA_NAME(is_equal) = {{ALL_ROWS(equal)}, DT_BOOL};
const row_kernel ISA_NAME(is_not_equal) = {{ALL_ROWS(not_equal)}, DT_BOOL};
const row_kernel ISA_NAME(is_less) = {{ALL_ROWS(less)}, DT_BOOL};
const row_kernel ISA_NAME(is_less_or_equal) = {{ALL_ROWS(less_or_equal)}, DT_BOOL};
const row_kernel ISA_NAME(is_greater) = {{ALL_ROWS(greater)}, DT_BOOL};
const row_kernel ISA_NAME(is_greater_or_equal) = {{ALL_ROWS(greater_or_equal)}, DT_BOOL};
const row_kernel ISA_NAME(is_nonzero) = {{ALL_ROWS(nonzero)}, DT_BOOL};
const row_kernel ISA_NAME(is_nan) = {{FLOAT_ROWS(nan)}, DT_BOOL};
const row_kernel ISA_NAME(is_finite) = {{FLOAT_ROWS(finite)}, DT_BOOL};
const row_kernel ISA_NAME(is_either) = {{FLOAT_ROWS(either)}, DT_BOOL};
const row_kernel ISA_NAME(logical_and) = {{[DT_BOOL] = and_bool}};
const row_kernel ISA_NAME(logical_or) = {{[DT_BOOL] = or_bool}};
const row_kernel ISA_NAME(logical_not) = {{[DT_BOOL] = not_bool}};
const selections ISA_NAME(selection) = {
    {[1] = select_u8, [2] = select_u16, [4] = select_u32, [8] = select_u64}};
