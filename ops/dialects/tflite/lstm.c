#include "ops/dialects/tflite/shared/lstm.h"

const op_def tflite_lstm[] = {
    {
        .name = "LSTM",
        .summary = "One step of a long short-term memory layer.",
        .notes = LSTM_NOTES INTEGER_LSTM_NOTES
        "The BASIC kernel is BASIC_LSTM. Twelve intermediates select the kernel with 8-bit gates: "
        "see docs/tflite-layers.md.",
        .verified = TFLITE_RUN,
        .meaning = "lstm_step",
        .inputs = PORTS({"input", .doc = "[batch, depth]"}, LSTM_WEIGHT_PORTS(""),
                        LSTM_STATE_PORTS(""), LSTM_NORM_PORTS),
        .outputs = PORTS({"output"}, LSTM_STATE_PORTS("new_")),
        .types = {LSTM_TYPES},
        .attrs =
            ATTRS(recurrent_attrs, LSTM_ATTRS, LSTM_INTERMEDIATE_ATTRS,
                  {ATTR(recurrent_attrs, kernel_type, ATTR_ENUM), .names = NAMES("FULL", "BASIC"),
                   .fallback = "FULL", .samples = "FULL", .doc = "For BASIC, use BASIC_LSTM."}),
        .rescales = true,
        .tolerance = RECURRENT_TOLERANCE,
        .variant = ONE_STEP,
        .infer = infer_lstm,
        .prepare = prepare_lstm,
        .propose = propose_lstm,
    },
    {0},
};
