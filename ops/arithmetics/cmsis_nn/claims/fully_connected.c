#include "ops/arithmetics/cmsis_nn/defects.h"
#include "ops/dialects/tflite/shared/layer.h"

static bool check_int16(op_ctx *ctx, const op_node *node)
{
    const tensor *filter = &node->in[1];
    if (filter->quant.count > 1)
        return fail_quantization(ctx, filter,
                                 "%s has %zu scales, which CMSIS-NN takes only with INT8 input; "
                                 "give 1",
                                 filter->name, filter->quant.count);
    if (layer_bias_type(node) == DT_I32)
        return refuse_defect(ctx, "reads an INT32 bias as INT64, and so past its end");
    return require_symmetric_int16(ctx, node);
}

/* INT16 is always rounded as a 64-bit sum. */
static bool prepare_fully_connected(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    layer_rounding how = usual_layer_rounding(node);
    how.sums_in_64_bits = has_int16(node);
    return require_symmetric_filter(ctx, &node->in[1]) &&
           (!has_int16(node) || check_int16(ctx, node)) && plan_layer(ctx, node, plan, &how);
}

const op_claim cmsis_nn_fully_connected_claims[] = {
    {"tflite.FULLY_CONNECTED", .takes = has_codes, .prepare = prepare_fully_connected},
    {0},
};
