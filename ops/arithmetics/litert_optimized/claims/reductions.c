#include "ops/dialects/tflite/shared/reductions.h"
#include "ops/arithmetics/takes.h"

static bool prepare_sum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_symmetric_int16(ctx, node) && biased_sum_plan(ctx, node, plan);
}

/* Even a code is then copied, without rescaling. */
static bool has_one_term(const op_node *node)
{
    return tensor_count(&node->in[0]) == tensor_count(&node->out[0]);
}

const op_claim litert_optimized_reductions_claims[] = {
    {"tflite.REDUCE_PROD", .takes = has_one_term, .prepare = prepare_plain_copy},
    {"tflite.SUM", .takes = has_codes, .prepare = prepare_sum},
    {0},
};
