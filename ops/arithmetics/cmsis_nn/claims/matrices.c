/* FULLY_CONNECTED and BATCH_MATMUL. */
#include "ops/arithmetics/cmsis_nn/defects.h"
#include "ops/arithmetics/ratios.h"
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

/* INT16 is always rounded as a 64-bit sum. This version of Micro multiplies the input's scale by a
 * lone scale of the weights in FP32. */
static bool prepare_product(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    layer_rounding how = usual_layer_rounding(node);
    how.sums_in_64_bits = has_int16(node);
    const op_node own = with_ratios_in(node, how.precision);
    return plan_layer(ctx, &own, plan, &how);
}

static bool prepare_fully_connected(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_symmetric_filter(ctx, &node->in[1]) &&
           (!has_int16(node) || check_int16(ctx, node)) && prepare_product(ctx, node, plan);
}

const op_claim cmsis_nn_matrices_claims[] = {
    {"tflite.BATCH_MATMUL", .takes = has_codes, .prepare = prepare_product},
    {"tflite.FULLY_CONNECTED", .takes = has_codes, .prepare = prepare_fully_connected},
    {0},
};
