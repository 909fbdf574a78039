/* The elementwise operators and SOFTMAX. */
#include "ops/arithmetics/cmsis_nn/defects.h"
#include "ops/dialects/tflite/shared/softmax.h"

enum { HIGHEST_RANK = 4 };

static bool has_int16_off_zero(const op_node *node)
{
    const tensor *in = node->in;
    return has_int16(node) && has_codes(node) && tensor_is_quantized(&in[1]) &&
           (tensor_zero_point(&in[0]) || tensor_zero_point(&in[1]) || tensor_zero_point(node->out));
}

static bool refuse_zero_points(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_symmetric_int16(ctx, node);
}

/* Whether `a` is a column, [..., height, 1, 1], that is repeated along the width of `b`. */
static bool is_repeated_column(const shape *a, const shape *b)
{
    return size_from_end(a, 0) == 1 && size_from_end(a, 1) == 1 && size_from_end(a, 2) > 1 &&
           size_from_end(b, 1) > 1;
}

static bool has_extremum_defect(const op_node *node)
{
    const shape *a = &node->in[0].shape, *b = &node->in[1].shape;
    return node->out[0].shape.rank > HIGHEST_RANK ||
           (has_int8(node) && (is_repeated_column(a, b) || is_repeated_column(b, a)));
}

static bool refuse_extremum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_rank_between(ctx, &node->in[0], 0, HIGHEST_RANK) &&
           require_rank_between(ctx, &node->in[1], 0, HIGHEST_RANK) &&
           refuse_defect(ctx, "skips every other element of an input of shape [height, 1, 1]");
}

/* A share that rounds up to 32768 is not clamped, and so becomes -32768. */
static bool prepare_softmax(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    op_node wrapping = *node;
    wrapping.arithmetic.faults |= FAULT_NO_SATURATION;
    return require_usual_softmax_output(ctx, node) &&
           tflite_softmax_plan(ctx, &wrapping, plan, (softmax_rules){.has_tables_in_fp32 = true});
}

const op_claim cmsis_nn_elementwise_claims[] = {
    {"tflite.ADD", .takes = has_int16_off_zero, .prepare = refuse_zero_points},
    {"tflite.MAXIMUM", .takes = has_extremum_defect, .prepare = refuse_extremum},
    {"tflite.MINIMUM", .takes = has_extremum_defect, .prepare = refuse_extremum},
    {"tflite.SOFTMAX", .takes = has_int16, .prepare = prepare_softmax},
    {0},
};
