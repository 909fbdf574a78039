/* The integer LSTMs, which have more vector loops on this processor. */
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/lstm.h"

static bool prepare_integer_lstm(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    integer_lstm_rules rules;
    if (!usual_lstm_rules(ctx, node, &rules))
        return false;
    rules.norm_block = rules.projection_block = LSTM_VECTOR_BLOCK;
    return integer_lstm_plan(ctx, node, plan, &rules);
}

const op_claim litert_optimized_arm64_recurrent_claims[] = {
    {"tflite.LSTM", .takes = has_codes, .prepare = prepare_integer_lstm},
    {"tflite.UNIDIRECTIONAL_SEQUENCE_LSTM", .takes = has_codes, .prepare = prepare_integer_lstm},
    {0},
};
