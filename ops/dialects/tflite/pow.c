#include <float.h>
#include <math.h>

#include "ops/dialects/tflite/shared/plain.h"
#include "ops/dialects/tflite/shared/power.h"
#include "ops/kernels/transcendental.h"

bool tflite_check_exponents(op_ctx *ctx, const op_node *node)
{
    const tensor *exponents = &node->in[1];
    for (size_t i = 0, count = tensor_count(exponents); exponents->dtype == DT_I32 && i < count;
         i++)
        if (tensor_integer(exponents, i) < 0)
            return fail_data(ctx, exponents,
                             "element %zu of %s is negative, and an integer has no such power; "
                             "give 0 or more, or floats",
                             i, exponents->name);
    return true;
}

bool tflite_power_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const row_kernel *kernel =
        node->in[0].dtype == DT_I32 ? KERNEL(ctx->isa, power_to_i32) : KERNEL(ctx->isa, power);
    const dtype lane = node->in[0].dtype == DT_I32 ? DT_F64 : DT_F32;
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = kernel, .lane = lane}) &&
           plan_with_check(ctx, plan, tflite_check_exponents);
}

static float clamped_product(float a, float b)
{
    const float product = a * b;
    return product > FLT_MAX ? FLT_MAX : product < -FLT_MAX ? -FLT_MAX : product;
}

/* Both take an exponent above 0, from its highest bit down. */
static float float_by_squaring(float base, uint32_t exponent)
{
    float result = base;
    for (int bit = 30 - __builtin_clz(exponent); bit >= 0; bit--) {
        result = clamped_product(result, result);
        result = exponent >> bit & 1 ? clamped_product(base, result) : result;
    }
    return result;
}

static uint32_t integer_by_squaring(uint32_t base, uint32_t exponent)
{
    uint32_t result = base;
    for (int bit = 30 - __builtin_clz(exponent); bit >= 0; bit--)
        result *= result * (exponent >> bit & 1 ? base : 1);
    return result;
}

BINARY_ROW(squaring_f32, NO_ARGS, float, float, float_by_squaring(x, (uint32_t)(y + 0.5)))
BINARY_ROW(squaring_i32, NO_ARGS, uint32_t, uint32_t, y == 0 ? 1 : integer_by_squaring(x, y))

/* Every element has the same exponent. The arguments hold the row for one that is not whole. */
static void one_exponent_f32(const row *r)
{
    const float exponent = *(const float *)r->in[1], whole = roundf(exponent);
    row_fn *const *general = r->args;
    const bool squares = whole >= 1 && whole < 0x1p31f && fabsf(exponent - whole) < 1e-5f;
    (squares ? squaring_f32 : *general)(&(row){r->count, {r->in[0], r->in[1]}, r->out});
}

static const row_kernel one_exponent = {{[DT_F32] = one_exponent_f32, [DT_I32] = squaring_i32}};

bool tflite_has_one_exponent(const op_node *node)
{
    return tensor_count(&node->in[1]) == 1 && !shape_equal(&node->in[0].shape, &node->in[1].shape);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!tflite_has_one_exponent(node))
        return tflite_power_plan(ctx, node, plan);
    row_fn *general = KERNEL(ctx->isa, power)->on[DT_F32];
    return elementwise_plan(ctx, node, plan,
                            &(elementwise_spec){.kernel = &one_exponent, ARGS(general)}) &&
           plan_with_check(ctx, plan, tflite_check_exponents);
}

void tflite_propose_pow(op_draft *draft)
{
    tensor *exponents = &draft->in[1];
    propose_broadcast(draft);
    if (rng_one_in(draft->rng, 3))
        draft_scalar(draft, exponents, rng_between(draft->rng, 0, 7));
    else
        draft_values(draft, exponents, dtype_is_float(exponents->dtype) ? -3 : 0, 4);
    if (draft->is_example || rng_one_in(draft->rng, 2))
        draft_values(draft, &draft->in[0], 0.5, 9);
}

const op_def tflite_pow[] = {
    {
        .name = "POW",
        .summary = "input1 to the power of input2, with broadcasting.",
        .notes = "INT32 is computed in FP64, an overflow gives the lowest value, and a negative "
                 "exponent is refused. If one exponent is broadcast and is within 1e-5 of a "
                 "whole number above 0, the kernel squares and multiplies instead: floats then "
                 "stop at ±FLT_MAX, and integers wrap.",
        .verified = TFLITE_RUN,
        .meaning = "pow",
        BINARY_OPERATOR,
        .types[TYPE_T].accepted = ON_F32 | ON_I32,
        .tolerance = WITHIN_ULPS(2),
        .prepare = prepare,
        .propose = tflite_propose_pow,
    },
    {0},
};
