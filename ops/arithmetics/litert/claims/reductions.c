/* The reductions other than MEAN and ARG_MAX. */
#include "ops/dialects/tflite/shared/reductions.h"
#include "ops/arithmetics/takes.h"

static bool prepare_arg_min(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    arg_spec spec = {.seeks_minimum = true, .nan_gives_way = true};
    return resolve_node_axis(ctx, node, &spec.axis) && arg_plan(ctx, node, plan, spec);
}

static bool prepare_sum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_symmetric_int16(ctx, node) && rescaled_sum_plan(ctx, node, plan);
}

const op_claim litert_reductions_claims[] = {
    {"tflite.ARG_MIN", .prepare = prepare_arg_min},
    {"tflite.CUMSUM"},
    {"tflite.REDUCE_ALL"},
    {"tflite.REDUCE_ANY"},
    {"tflite.REDUCE_MAX"},
    {"tflite.REDUCE_MIN"},
    {"tflite.REDUCE_PROD"},
    {"tflite.SUM", .takes = has_bytes_or_int16, .prepare = prepare_sum},
    {0},
};
