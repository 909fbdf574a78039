#include "ops/dialects/onnx/shared/recurrent.h"

#define COMMON_ATTRS RECURRENT_ATTRS("The activation; Tanh if left out.")

const op_def onnx_rnn[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS, .attrs = ATTRS(recurrent_attrs, COMMON_ATTRS)),
     SINCE(14, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)),
    .name = "RNN", .summary = "A plain recurrent layer: H = f(X W' + H R' + B) at each step.",
    .notes = "It has one gate." RECURRENT_NOTES, .verified = ONNX_VERIFIED, .meaning = "onnx_rnn",
    .inputs = PORTS(RECURRENT_INPUTS), .outputs = PORTS(RECURRENT_OUTPUTS),
    .types[TYPE_U].accepted = ON_I32,
    .attrs = ATTRS(recurrent_attrs, COMMON_ATTRS, RECURRENT_LAYOUT), .variant = RNN_GATES,
    .tolerance = RECURRENT_TOLERANCE, .infer = onnx_infer_recurrent,
    .prepare = onnx_prepare_recurrent, .propose = onnx_propose_recurrent);
