/* SIN and COS, which this XNNPACK gives by a rational function. Its error is absolute, and grows
 * with x. Every processor with fused multiply-adds gives these bits. */
#include <math.h>

#include "ops/arithmetics/xnnpack/delegate.h"
#include "ops/kernels/row.h"

static const float pi = 3.1415927f, turns_per_radian = 0.15915494f;

/* Each constant is the sum of its two parts. */
static const float turn_high = 6.28125f, turn_low = 1.9353072e-3f;
static const float quarter_turn_high = 1.5707963705f, quarter_turn_low = -4.3711388e-8f;

static float less_whole_turns(float x)
{
    const float turns = nearbyintf(x * turns_per_radian);
    return fmaf(-turns, turn_low, fmaf(-turns, turn_high, x));
}

/* Each reflection keeps the sine, and together they bring x within a quarter turn of 0. */
static float reflected(float x)
{
    x = fminf(x, pi - x);
    x = fmaxf(x, -pi - x);
    return fminf(x, pi - x);
}

static float rational_sine(float angle)
{
    const float x = reflected(angle), square = x * x;
    const float numerator = fmaf(square, fmaf(square, 3.2340581529e-3f, -1.3314664364e-1f), 1);
    const float denominator = fmaf(square, fmaf(square, 4.8770775902e-4f, 3.3519912511e-2f), 1);
    return x * numerator / denominator;
}

UNARY_ROW(sine_row, NO_ARGS, float, float, rational_sine(less_whole_turns(x)))
UNARY_ROW(cosine_row, NO_ARGS, float, float,
          rational_sine(quarter_turn_high - less_whole_turns(x) + quarter_turn_low))

static bool prepare_sine(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const row_kernel kernel = {{[DT_F32] = sine_row}};
    return flushing_plan(ctx, node, plan, FUSED_NONE, &(elementwise_spec){.kernel = &kernel});
}

static bool prepare_cosine(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const row_kernel kernel = {{[DT_F32] = cosine_row}};
    return flushing_plan(ctx, node, plan, FUSED_NONE, &(elementwise_spec){.kernel = &kernel});
}

/* FP16 has another polynomial on each kind of processor. */
const op_claim litert_xnnpack_sines_claims[] = {
    {"tflite.COS", .types = {ON_F32}, .lacks = LACKS({{ON_F16}}), .takes = xnnpack_takes_floats,
     .prepare = prepare_cosine},
    {"tflite.SIN", .types = {ON_F32}, .lacks = LACKS({{ON_F16}}), .takes = xnnpack_takes_floats,
     .prepare = prepare_sine},
    {0},
};
