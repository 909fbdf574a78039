#include "ops/dialects/onnx/shared/loss.h"

const op_def onnx_softmax_cross_entropy_loss[] = ONNX_VERSIONS(
    (SINCE(12, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "SoftmaxCrossEntropyLoss",
    .summary = "NegativeLogLikelihoodLoss of the scores' LogSoftmax over the classes.",
    .notes = LOSS_NOTES, .verified = ONNX_VERIFIED, .meaning = "softmax_cross_entropy",
    .inputs = PORTS({"scores", .doc = "[batch, classes, others...]"}, {"labels", TYPE_U},
                    {"weights", TYPE_T, PORT_OPTIONAL}),
    .outputs = PORTS({"output"}, {"log_prob", TYPE_T, PORT_OPTIONAL}),
    .types[TYPE_U].accepted = ON_I32 | ON_I64, .attrs = LOSS_ATTRS, .variant = OF_SCORES,
    .tolerance = SUM_TOLERANCE, .infer = onnx_infer_loss, .prepare = onnx_prepare_loss,
    .propose = onnx_propose_loss);
