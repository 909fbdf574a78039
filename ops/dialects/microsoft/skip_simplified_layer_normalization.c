#include "ops/dialects/microsoft/shared/skip_norm.h"

const op_def microsoft_skip_simplified_layer_normalization[] = {
    {
        .name = "SkipSimplifiedLayerNormalization",
        .summary = "RMSNormalization of input + skip + bias, over the last axis.",
        .notes = SKIP_NORM_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "skip_simplified_layer_normalization",
        .inputs = PORTS({"input", .doc = "[batch, sequence, hidden size], or without the batch"},
                        {"skip"}, {"gamma"}, {"bias", TYPE_T, PORT_OPTIONAL}),
        SKIP_NORM_OUTPUTS,
        .attrs = ATTRS(norm_attrs, NORM_EPSILON),
        .variant = SIMPLIFIED,
        .tolerance = SUM_TOLERANCE,
        .infer = infer_skip_norm,
        .prepare = prepare_skip_norm,
        .propose = propose_skip_norm,
    },
    {0},
};
