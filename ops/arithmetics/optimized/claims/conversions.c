/* QUANTIZE and DEQUANTIZE, whose vector loops round unlike their scalar tails. */
#include "ops/core/claim.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/families/real_codes.h"

static bool takes_quantize(const op_node *node)
{
    return node->out[0].quant.count == 1 && dtype_in(node->in[0].dtype, ON_FLOATS | TFLITE_BYTES);
}

static bool prepare_quantize(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const size_t count = tensor_count(&node->out[0]);
    if (dtype_is_float(node->in[0].dtype)) {
        const vector_blocks blocks = {count, vector_lanes(node, DT_I16)};
        return to_codes_plan(ctx, node, plan, (quantize_rules){STEPS_BY_FP64_QUOTIENT, blocks});
    }
    code_rescale spec = requantize_recipe(node);
    spec.blocks = (vector_blocks){count, vector_lanes(node, DT_I8)};
    spec.block_output = rescaler_for(&node->arithmetic, ROUND_DOUBLE_UP, spec.output.real);
    return code_rescale_plan(ctx, node, plan, &spec);
}

static bool takes_dequantize(const op_node *node)
{
    return node->in[0].quant.count == 1;
}

static bool prepare_dequantize(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const size_t count = tensor_count(&node->in[0]);
    const size_t in_vectors = count - count % vector_lanes(node, DT_I16);
    return require_symmetric_int16(ctx, node) && from_codes_plan(ctx, node, plan, in_vectors);
}

const op_claim optimized_conversions_claims[] = {
    {"tflite.DEQUANTIZE", .takes = takes_dequantize, .prepare = prepare_dequantize},
    {"tflite.QUANTIZE", .takes = takes_quantize, .prepare = prepare_quantize},
    {0},
};
