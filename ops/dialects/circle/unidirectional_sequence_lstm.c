#include "ops/dialects/circle/shared/zero_state.h"
#include "ops/dialects/tflite/shared/lstm.h"
#include "ops/families/restated.h"

extern const op_def tflite_unidirectional_sequence_lstm[];

static bool restate(op_ctx *ctx, op_node *node)
{
    return restate_from_zeros(ctx, node, tflite_unidirectional_sequence_lstm);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return restated_plan(ctx, node, plan, restate);
}

const op_def circle_unidirectional_sequence_lstm[] = {
    {
        .name = "UnidirectionalSequenceLSTM",
        .summary = "A long short-term memory layer over a sequence.",
        .notes = ZERO_STATE_NOTES "Without its weights, the input gate is 1 less the forget gate.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "sequence_lstm_from_zeros",
        .inputs = PORTS({"input", .doc = "[batch, time, depth], or time first."},
                        LSTM_WEIGHT_PORTS(""), LSTM_STATE_PORTS(""), LSTM_NORM_PORTS),
        .outputs = PORTS({"output"}, LSTM_STATE_PORTS("new_")),
        .types = {{ON_F32}, {ON_F32}, {ON_F32}, {ON_F32}, {ON_F32}},
        .attrs = ATTRS(recurrent_attrs, LSTM_ATTRS, TIME_MAJOR_ATTR("false")),
        .tolerance = RECURRENT_TOLERANCE,
        .variant = ONE_DIRECTION,
        .infer = infer_lstm,
        .prepare = prepare,
        .propose = propose_lstm,
    },
    {0},
};
