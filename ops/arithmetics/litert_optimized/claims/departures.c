/* Where LiteRT's optimized kernels are neither TensorFlow Lite's nor its own reference kernels. */
#include "ops/arithmetics/litert/kernels.h"
#include "ops/arithmetics/litert_optimized/choices.h"
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/quotient.h"

static bool prepare_as_defined(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return node->def->prepare(ctx, node, plan);
}

static bool prepare_div(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return code_quotient_plan(ctx, node, plan, RATIO_FLOAT, true);
}

const op_claim litert_optimized_departures_claims[] = {
    {"tflite.BATCH_MATMUL", .prepare = prepare_as_defined},
    {"tflite.DIV", .takes = has_codes, .prepare = prepare_div},
    {"tflite.FULLY_CONNECTED", .infer = litert_infer_layer, .takes = is_left_to_reference,
     .prepare = litert_fully_connected_plan},
    {"tflite.LEAKY_RELU", .takes = has_int16, .prepare = prepare_as_defined},
    {0},
};
