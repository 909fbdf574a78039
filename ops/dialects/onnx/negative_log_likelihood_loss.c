#include "ops/dialects/onnx/shared/loss.h"

const op_def onnx_negative_log_likelihood_loss[] = ONNX_VERSIONS(
    (SINCE(12, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "NegativeLogLikelihoodLoss",
    .summary = "-input[target] * weight[target] for each target, or the sum or mean of those.",
    .notes = LOSS_NOTES, .verified = ONNX_VERIFIED, .meaning = "negative_log_likelihood",
    .inputs = PORTS({"input", .doc = "[batch, classes, others...]"}, {"target", TYPE_U},
                    {"weight", TYPE_T, PORT_OPTIONAL}),
    .outputs = PORTS({"loss"}), .types[TYPE_U].accepted = ON_I32 | ON_I64, .attrs = LOSS_ATTRS,
    .variant = OF_LOG_PROBABILITIES, .tolerance = SUM_TOLERANCE, .infer = onnx_infer_loss,
    .prepare = onnx_prepare_loss, .propose = onnx_propose_loss);
