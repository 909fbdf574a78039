#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/transcendental.h"

#define EXPONENTS(set) .inputs = PORTS({"X"}, {"Y", TYPE_U}), .types[TYPE_U] = {set}

static void propose(op_draft *draft)
{
    propose_broadcast(draft);
    onnx_propose_positive(draft);
    if (draft->is_example || !rng_one_in(draft->rng, 4))
        draft_values(draft, &draft->in[1], -2, 5);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const dtype base = node->in[0].dtype, exponent = node->in[1].dtype;
    const dtype_set fit_f32 = ON_F16 | ON_BF16 | ON_F32 | ON_I8 | ON_U8 | ON_I16 | ON_U16;
    elementwise_spec spec = {.kernel = KERNEL(ctx->isa, power), .lane = DT_F64};
    if (dtype_in(base, ON_FLOATS)) {
        spec.lane = dtype_in(base, fit_f32) && dtype_in(exponent, fit_f32) ? DT_F32 : DT_F64;
    } else if (dtype_in(exponent, ON_FLOATS)) {
        spec.kernel =
            base == DT_I32 ? KERNEL(ctx->isa, power_to_i32) : KERNEL(ctx->isa, power_to_i64);
    } else { /* Both rows see the bits of INT64, but one takes no exponent as negative. */
        spec = (elementwise_spec){
            .row = spec.kernel->on[exponent == DT_U64 ? DT_U64 : DT_I64],
            .result_lane = DT_I64,
            .operands = {{&node->in[0], .lane = DT_I64}, {&node->in[1], .lane = DT_I64}}};
    }
    return elementwise_plan(ctx, node, plan, &spec);
}

const op_def onnx_pow[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS, .inputs = PORTS({"X"}, {"Y"})),
     SINCE(12, ON_IEEE_FLOATS | ON_I32 | ON_I64, EXPONENTS(ONNX_NUMBERS)),
     SINCE(13, ON_FLOATS | ON_I32 | ON_I64, EXPONENTS(ONNX_NUMBERS)),
     SINCE(15, ON_FLOATS | ON_I32 | ON_I64, EXPONENTS(ONNX_NUMBERS | ON_BF16))),
    .name = "Pow", .summary = "X to the power Y, with broadcasting.",
    .notes =
        "Floats follow C's pow, within 1 ulp. An integer to an integer power is exact and wraps; a "
        "negative power gives 0 unless X is 1 or -1. onnxruntime goes through FP64 instead, so it "
        "is inexact from 2^53 and gives the lowest value on overflow. An integer to a float power "
        "is computed in FP64 and goes toward zero; NaN or an overflow gives the lowest value.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "pow", .outputs = PORTS({"Z"}),
    .tolerance = WITHIN_ULPS(1), .infer = onnx_infer_inexact_broadcast, .prepare = prepare,
    .propose = propose);
