#include "ops/dialects/microsoft/shared/scaled_product.h"

enum { A, B, B_SCALE, B_ZERO_POINT, BIAS };

static const integer_ports ports = {NO_PORT,      NO_PORT, B,       B_SCALE,
                                    B_ZERO_POINT, NO_PORT, NO_PORT, BIAS};

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_scaled_product(ctx, node, &ports);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    pipeline p;
    pipeline_start(&p, ctx, node);
    scaled_operands operands = {
        .b = B, .b_scale = B_SCALE, .b_zero_point = B_ZERO_POINT, .bias = BIAS};
    pipeline_quantize_input(&p, A, &operands);
    pipeline_scaled_product(&p, &operands, pipeline_output(&p, 0));
    return pipeline_finish(&p, plan);
}

static void propose(op_draft *draft)
{
    draft_scaled_product(draft, &ports);
}

const op_def microsoft_dynamic_quantize_mat_mul[] = {
    {
        .name = "DynamicQuantizeMatMul",
        .summary = "The matrix product of A, quantized by its own range, and quantized B, in FP32.",
        .notes = "All of A gets one scale and zero point, as from "
                 "onnx.DynamicQuantizeLinear. " SCALED_PRODUCT_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "dynamic_quantize_matmul",
        .inputs = PORTS({"A"}, {"B", TYPE_U}, {"b_scale"},
                        {"b_zero_point", TYPE_U, PORT_OPTIONAL | PORT_VALUE},
                        {"bias", TYPE_T, PORT_OPTIONAL}),
        .outputs = PORTS({"Y"}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {ONNX_BYTES}},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
