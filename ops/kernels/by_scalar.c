#include "ops/kernels/by_scalar.h"

#include "ops/kernels/arithmetic.h"
#include "ops/kernels/clamped.h"

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE } operation;

ALWAYS_INLINE float apply(operation op, float x, float y)
{
    return op == ADD ? x + y : op == SUBTRACT ? x - y : op == MULTIPLY ? x * y : x / y;
}

/* With clamp_args, it clamps as clamped.h does. */
ALWAYS_INLINE void combine(const row *r, operation op, size_t scalar, bool clamps)
{
    const float *in = r->in[1 - scalar], value = *(const float *)r->in[scalar];
    const clamp_args *range = r->args;
    const float low = clamps ? (float)range->low : 0, high = clamps ? (float)range->high : 0;
    float *out = r->out;
    const size_t count = r->count;
    INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        float result = scalar == 0 ? apply(op, value, in[i]) : apply(op, in[i], value);
        if (clamps) {
            result = result < low ? low : result;
            result = result > high ? high : result;
        }
        out[i] = settled_f32(result);
    }
}

#define SCALAR_ROW(name, op, scalar, clamps)                                                       \
    static void name(const row *r)                                                                 \
    {                                                                                              \
        combine(r, op, scalar, clamps);                                                            \
    }
SCALAR_ROW(scalar_plus, ADD, 0, false)
SCALAR_ROW(plus_scalar, ADD, 1, false)
SCALAR_ROW(scalar_minus, SUBTRACT, 0, false)
SCALAR_ROW(minus_scalar, SUBTRACT, 1, false)
SCALAR_ROW(scalar_times, MULTIPLY, 0, false)
SCALAR_ROW(times_scalar, MULTIPLY, 1, false)
SCALAR_ROW(over_scalar, DIVIDE, 1, false)
SCALAR_ROW(clamped_plus_scalar, ADD, 1, true)
SCALAR_ROW(clamped_minus_scalar, SUBTRACT, 1, true)
SCALAR_ROW(clamped_times_scalar, MULTIPLY, 1, true)

static row_fn *in_place_of(row_fn *general, size_t scalar)
{
    static const struct {
        const row_kernel *general;
        row_fn *by_scalar[2];
    } forms[] = {
        {&ISA_NAME(add), {scalar_plus, plus_scalar}},
        {&ISA_NAME(subtract), {scalar_minus, minus_scalar}},
        {&ISA_NAME(multiply), {scalar_times, times_scalar}},
        {&ISA_NAME(divide), {NULL, over_scalar}},
        {&ISA_NAME(clamped_add), {NULL, clamped_plus_scalar}},
        {&ISA_NAME(clamped_subtract), {NULL, clamped_minus_scalar}},
        {&ISA_NAME(clamped_multiply), {NULL, clamped_times_scalar}},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (forms[i].general->on[DT_F32] == general)
            return forms[i].by_scalar[scalar];
    return NULL;
}

const by_scalar_kernels ISA_NAME(by_scalar) = {in_place_of};
