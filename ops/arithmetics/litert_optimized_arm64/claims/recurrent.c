/* The integer LSTMs, which have more vector loops on this processor. */
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/basic_lstm.h"
#include "ops/dialects/tflite/shared/lstm.h"

static bool prepare_integer_lstm(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (has_byte_gates(node))
        return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                    "opserve has the kernel with 8-bit gates only as it runs on x86-64; give "
                    "another arithmetic");
    integer_lstm_rules rules;
    if (!usual_lstm_rules(ctx, node, &rules))
        return false;
    rules.norm_block = rules.projection_block = LSTM_VECTOR_BLOCK;
    return integer_lstm_plan(ctx, node, plan, &rules);
}

/* As in FULLY_CONNECTED, ruy rounds once, and the kernel for one long enough row twice. */
static bool prepare_basic_lstm(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    enum { LEAST_DEPTH = 8 };
    const bool has_vector_kernel =
        size_on(node->in, 0) == 1 && size_on(&node->in[BASIC_WEIGHTS], 1) >= LEAST_DEPTH;
    return basic_lstm_plan(ctx, node, plan, has_vector_kernel ? ROUND_DOUBLE_UP : ROUND_HALF_UP);
}

const op_claim litert_optimized_arm64_recurrent_claims[] = {
    {"tflite.BASIC_LSTM", .takes = has_codes, .prepare = prepare_basic_lstm},
    {"tflite.LSTM", .takes = has_codes, .prepare = prepare_integer_lstm},
    {"tflite.UNIDIRECTIONAL_SEQUENCE_LSTM", .takes = has_codes, .prepare = prepare_integer_lstm},
    {0},
};
