/* The comparisons, and the elementwise operators on plain numbers. */
#include <math.h>

#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/comparison.h"
#include "ops/dialects/tflite/shared/complex.h"
#include "ops/dialects/tflite/shared/plain.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/cast.h"

enum { COMPARED = TFLITE_NUMBERS | ON_F16, CASTS = (ON_ALL & ~ON_U64) | ON_C64 };

static bool prepare_not_equal(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!has_codes(node))
        return fail_quantization(ctx, &node->in[0],
                                 "input1 is INT16 without quantization, for which LiteRT leaves "
                                 "the output unwritten; give its scale and zero_point, or INT32");
    return scaled_comparison_plan(ctx, node, plan);
}

static bool makes_integers_of_floats(const op_node *node)
{
    return dtype_in(node->in[0].dtype, ON_FLOATS | ON_C64) && dtype_is_integer(node->out[0].dtype);
}

typedef struct {
    int64_t min, max;
} integer_range;

static int64_t saturated(double x, integer_range range)
{
    if (isnan(x))
        return range.max;
    return x <= (double)range.min ? range.min : x >= (double)range.max ? range.max : (int64_t)x;
}

UNARY_ROW(saturate, integer_range, double, int64_t, saturated(x, args))

static bool prepare_saturating_cast(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_C64)
        return complex_cast_plan(ctx, node, plan, prepare_saturating_cast);
    if (node->in[0].dtype == DT_F32 && node->out[0].dtype == DT_I32)
        return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, saturate_to_i32));
    static const row_kernel kernel = {{[DT_F64] = saturate}, DT_I64};
    const integer_range range = {dtype_min(node->out[0].dtype),
                                 (int64_t)dtype_max(node->out[0].dtype)};
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = &kernel, ARGS(range)});
}

/* NaN passes. */
static bool prepare_sign(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, sign));
}

const op_claim litert_plain_claims[] = {
    {"tflite.ATAN2", .types = {ON_IEEE_FLOATS}},
    {"tflite.BITWISE_XOR"},
    {"tflite.CAST", .types = {CASTS | DT_BIT(DT_I4) | DT_BIT(DT_U4) | DT_BIT(DT_I2), CASTS},
     .takes = makes_integers_of_floats, .prepare = prepare_saturating_cast},
    {"tflite.CEIL"},
    {"tflite.COS", .types = {ON_F32 | ON_F16}},
    {"tflite.EQUAL", .types = {COMPARED | ON_BOOL | ON_BYTES}, .takes = has_codes,
     .prepare = scaled_comparison_plan},
    {"tflite.FLOOR", .types = {ON_F32 | ON_F16}},
    {"tflite.FLOOR_DIV"},
    {"tflite.FLOOR_MOD"},
    {"tflite.GREATER", .types = {COMPARED}},
    {"tflite.GREATER_EQUAL", .types = {COMPARED}},
    {"tflite.LESS", .types = {COMPARED}},
    {"tflite.LESS_EQUAL", .types = {COMPARED}},
    {"tflite.LOGICAL_AND"},
    {"tflite.LOGICAL_NOT"},
    {"tflite.LOGICAL_OR"},
    {"tflite.NOT_EQUAL", .types = {COMPARED | ON_BOOL | ON_BYTES}, .takes = has_int16,
     .prepare = prepare_not_equal},
    {"tflite.POW"},
    {"tflite.RELU_0_TO_1"},
    {"tflite.RIGHT_SHIFT"},
    {"tflite.ROUND", .types = {ON_F32 | ON_F16}},
    {"tflite.SELECT", .types = {ON_ALL}},
    {"tflite.SELECT_V2", .types = {ON_ALL}},
    {"tflite.SIGN", .prepare = prepare_sign},
    {"tflite.SIN", .types = {ON_F32 | ON_F16}},
    {"tflite.SQUARE"},
    {0},
};
