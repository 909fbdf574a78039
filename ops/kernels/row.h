/* Elementwise kernels. Each sees dense operands of one length: broadcasting, widening and threads
 * are the family's business. */
#pragma once

#include "ops/core/dtype.h"
#include "ops/core/sizes.h"
#include "ops/kernels/nan.h"
#include "ops/kernels/per_isa.h"

enum { MAX_OPERANDS = 4 };

typedef struct {
    size_t count;
    const void *in[MAX_OPERANDS];
    void *out; /* may be exactly one of `in` */
    const void *args;
    size_t position; /* the flat index of out[0] in the whole output */
} row;

typedef void row_fn(const row *r);

/* Indexed by the operands' datatype. The family widens one that has no entry. */
typedef struct {
    row_fn *on[DT_COUNT];
    dtype result; /* DT_NONE if it is the operands' */
} row_kernel;

/* Enough for most formulas. A kernel's header says what it keeps in each. */
typedef struct {
    double alpha, beta, gamma;
} real_args;

/* These define the row function `name`. `formula` sees the operands as x and y, and a copy of
 * the arguments as `args`. Name NO_ARGS as their type if there are none. A NaN result is settled.
 */
typedef struct {
    char unused;
} NO_ARGS;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define ROW_LOOP(name, Args, In, Out, operands, formula, settles)                                  \
    static void name(const row *r)                                                                 \
    {                                                                                              \
        const Args args = r->args ? *(const Args *)r->args : (Args){0};                            \
        const In *first = r->in[0], *second = r->in[1];                                            \
        Out *out = r->out;                                                                         \
        const size_t count = r->count;                                                             \
        (void)args, (void)second;                                                                  \
        unsigned nans = 0;                                                                         \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < count; i++) {                                                       \
            const In operands;                                                                     \
            const Out result = (Out)(formula);                                                     \
            out[i] = result;                                                                       \
            nans |= NAN_MASK(result);                                                              \
        }                                                                                          \
        for (size_t i = 0; (settles) && nans && i < count; i++)                                    \
            out[i] = SETTLED(out[i]);                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define ONE_OPERAND x = first[i]
#define TWO_OPERANDS x = first[i], y = second[i]
#define UNARY_ROW(name, Args, In, Out, formula)                                                    \
    ROW_LOOP(name, Args, In, Out, ONE_OPERAND, formula, true)
#define BINARY_ROW(name, Args, In, Out, formula)                                                   \
    ROW_LOOP(name, Args, In, Out, TWO_OPERANDS, formula, true)

/* For a conversion or a change of sign, which treats a NaN alike on every CPU: it is not settled.
 */
#define BITWISE_ROW(name, In, Out, formula)                                                        \
    ROW_LOOP(name, NO_ARGS, In, Out, ONE_OPERAND, formula, false)

/* Calls X(suffix, C type, unsigned type to wrap in, ...) for each datatype. The *_ROWS fill a
 * table. */
#define EACH_SIGNED(X, ...)                                                                        \
    X(i8, int8_t, uint32_t, __VA_ARGS__)                                                           \
    X(i16, int16_t, uint32_t, __VA_ARGS__)                                                         \
    X(i32, int32_t, uint32_t, __VA_ARGS__) X(i64, int64_t, uint64_t, __VA_ARGS__)
#define EACH_UNSIGNED(X, ...)                                                                      \
    X(u8, uint8_t, uint32_t, __VA_ARGS__)                                                          \
    X(u16, uint16_t, uint32_t, __VA_ARGS__)                                                        \
    X(u32, uint32_t, uint32_t, __VA_ARGS__) X(u64, uint64_t, uint64_t, __VA_ARGS__)
#define EACH_INTEGER(X, ...) EACH_SIGNED(X, __VA_ARGS__) EACH_UNSIGNED(X, __VA_ARGS__)
#define EACH_FLOAT(X, ...) X(f32, float, float, __VA_ARGS__) X(f64, double, double, __VA_ARGS__)

#define SIGNED_ROWS(name)                                                                          \
    [DT_I8] = name##_i8, [DT_I16] = name##_i16, [DT_I32] = name##_i32, [DT_I64] = name##_i64
#define UNSIGNED_ROWS(name)                                                                        \
    [DT_U8] = name##_u8, [DT_U16] = name##_u16, [DT_U32] = name##_u32, [DT_U64] = name##_u64
#define INTEGER_ROWS(name) SIGNED_ROWS(name), UNSIGNED_ROWS(name)
#define FLOAT_ROWS(name) [DT_F32] = name##_f32, [DT_F64] = name##_f64
