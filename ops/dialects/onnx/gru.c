#include "ops/dialects/onnx/shared/recurrent.h"

#define COMMON_ATTRS                                                                               \
    RECURRENT_ATTRS("Those of the gates and of the candidate; Sigmoid,Tanh if left out."),         \
        RECURRENT_FLAG(linear_before_reset,                                                        \
                       "The reset gate multiplies the product with R, not the state.")

const op_def onnx_gru[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS, .attrs = ATTRS(recurrent_attrs, COMMON_ATTRS)),
     SINCE(14, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)),
    .name = "GRU", .summary = "A layer of gated recurrent units.",
    .notes = "The weights hold the gates in the order update, reset, candidate." RECURRENT_NOTES,
    .verified = ONNX_VERIFIED, .meaning = "onnx_gru", .inputs = PORTS(RECURRENT_INPUTS),
    .outputs = PORTS(RECURRENT_OUTPUTS), .types[TYPE_U].accepted = ON_I32,
    .attrs = ATTRS(recurrent_attrs, COMMON_ATTRS, RECURRENT_LAYOUT), .variant = GRU_GATES,
    .tolerance = RECURRENT_TOLERANCE, .infer = onnx_infer_recurrent,
    .prepare = onnx_prepare_recurrent, .propose = onnx_propose_recurrent);
