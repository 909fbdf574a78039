#include "ops/dialects/onnx/shared/recurrent.h"

#define COMMON_ATTRS                                                                               \
    RECURRENT_ATTRS("Of the gates, the candidate and the cell; Sigmoid,Tanh,Tanh if left out."),   \
        RECURRENT_FLAG(input_forget, "The forget gate is 1 less the input gate.")

const op_def onnx_lstm[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS, .attrs = ATTRS(recurrent_attrs, COMMON_ATTRS)),
     SINCE(14, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)),
    .name = "LSTM", .summary = "A layer of long short-term memory.",
    .notes =
        "The weights hold the gates in the order input, output, forget, candidate." RECURRENT_NOTES,
    .verified = ONNX_VERIFIED, .meaning = "onnx_lstm",
    .inputs = PORTS(RECURRENT_INPUTS, {"initial_c", TYPE_T, PORT_OPTIONAL},
                    {"P", TYPE_T, PORT_OPTIONAL, "[directions, 3 * hidden size]: the peepholes"}),
    .outputs = PORTS(RECURRENT_OUTPUTS, {"Y_c", TYPE_T, PORT_OPTIONAL}),
    .types[TYPE_U].accepted = ON_I32,
    .attrs = ATTRS(recurrent_attrs, COMMON_ATTRS, RECURRENT_LAYOUT), .variant = LSTM_GATES,
    .tolerance = RECURRENT_TOLERANCE, .infer = onnx_infer_recurrent,
    .prepare = onnx_prepare_recurrent, .propose = onnx_propose_recurrent);
