/* The reductions other than MEAN and ARG_MAX. */
#include "ops/dialects/tflite/shared/reductions.h"
#include "ops/arithmetics/takes.h"

static bool prepare_unless_better(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_one_quantization(ctx, node) && require_symmetric_int16(ctx, node) &&
           extreme_plan(ctx, node, plan, EXTREME_UNLESS_BETTER);
}

static bool has_one_code(const op_node *node)
{
    return tensor_is_quantized(&node->in[0]) &&
           tensor_count(&node->in[0]) == tensor_count(&node->out[0]);
}

static bool refuse_one_code(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return fail_shape(ctx, &node->in[0],
                      "each product has one code, for which the optimized kernel reads outside its "
                      "list of axes; reduce a longer axis, or give another arithmetic");
}

const op_claim optimized_reductions_claims[] = {
    {"tflite.ARG_MIN"},
    {"tflite.CUMSUM"},
    {"tflite.REDUCE_ALL"},
    {"tflite.REDUCE_ANY"},
    {"tflite.REDUCE_MAX", .types = {TFLITE_NUMBERS}, .prepare = prepare_unless_better},
    {"tflite.REDUCE_MIN", .types = {TFLITE_NUMBERS}, .prepare = prepare_unless_better},
    {"tflite.REDUCE_PROD", .types = {TFLITE_NUMBERS}, .takes = has_one_code,
     .prepare = refuse_one_code},
    {"tflite.SUM", .takes = has_bytes, .prepare = biased_sum_plan},
    {0},
};
