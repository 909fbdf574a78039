#include "ops/dialects/microsoft/shared/scaled_product.h"

enum { A, B, A_SCALE, B_SCALE, A_ZERO_POINT, B_ZERO_POINT, BIAS };

static const integer_ports ports = {A_SCALE,      A_ZERO_POINT, B,       B_SCALE,
                                    B_ZERO_POINT, NO_PORT,      NO_PORT, BIAS};

/* The optimizer cannot always tell which scale is which, so it may give the list as a_scale. */
static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *a_scale = &node->in[A_SCALE];
    integer_ports told_apart = ports;
    if (shape_is_known(&a_scale->shape) && a_scale->shape.rank > 0 && size_of_last(a_scale) != 1) {
        told_apart.input_scale = B_SCALE;
        told_apart.weight_scale = A_SCALE;
    }
    return infer_scaled_product(ctx, node, &told_apart);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const scaled_operands operands = {A, A_SCALE, A_ZERO_POINT, B, B_SCALE, B_ZERO_POINT, BIAS};
    pipeline p;
    pipeline_start(&p, ctx, node);
    pipeline_scaled_product(&p, &operands, pipeline_output(&p, 0));
    return pipeline_finish(&p, plan);
}

static void propose(op_draft *draft)
{
    draft_scaled_product(draft, &ports);
    if (!draft->is_example && rng_one_in(draft->rng, 8)) {
        const tensor a_scale = draft->in[A_SCALE];
        draft->in[A_SCALE] = draft->in[B_SCALE];
        draft->in[B_SCALE] = a_scale;
    }
}

const op_def microsoft_mat_mul_integer_to_float[] = {
    {
        .name = "MatMulIntegerToFloat",
        .summary = "The matrix product of quantized tensors, in FP32, plus a bias.",
        .notes = "Either scale may be the one with a value for each column. " SCALED_PRODUCT_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "matmul_integer_to_float",
        .inputs = PORTS({"A"}, {"B", TYPE_U}, {"a_scale", TYPE_V}, {"b_scale", TYPE_V},
                        {"a_zero_point", TYPE_T, PORT_OPTIONAL},
                        {"b_zero_point", TYPE_U, PORT_OPTIONAL | PORT_VALUE},
                        {"bias", TYPE_V, PORT_OPTIONAL}),
        .outputs = PORTS({"Y", TYPE_V}),
        .types = {[TYPE_T] = {ONNX_BYTES}, [TYPE_U] = {ONNX_BYTES}, [TYPE_V] = {ON_F32}},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
