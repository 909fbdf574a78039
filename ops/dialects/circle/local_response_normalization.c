#include "ops/dialects/tflite/shared/normalization.h"

const op_def circle_local_response_normalization[] = {
    {
        .name = "LocalResponseNormalization",
        .summary = "x * (bias + alpha * s)^-beta, where s sums the squares of the channels within "
                   "radius.",
        .notes = "As the optimized tflite.LOCAL_RESPONSE_NORMALIZATION, with the whole window.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "local_response_normalization_nhwc",
        .inputs = PORTS({"input", TYPE_T, 0, "[batch, height, width, channels]."}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T].accepted = ON_F32,
        .attrs = tflite_response_attrs,
        .attrs_size = sizeof(response_options),
        .tolerance = WITHIN(2e-6, 1e-37),
        .infer = tflite_infer_local_response,
        .prepare = sliding_response_plan,
        .propose = tflite_propose_local_response,
    },
    {0},
};
